#include "validate/witness.hpp"

#include <cmath>

#include "runtime/port_library.hpp"
#include "support/parallel.hpp"
#include "validate/child_process.hpp"
#include "validate/trial.hpp"

namespace braggbench {
namespace {

constexpr double kTermsWorthOpeningAGpu = 5e7;
constexpr double kBaselineTermsForEachCore = 3e7;  // a second or so

Witness witness_by(const PortFile& file, const std::string& variant_name, int device) {
  const auto solve = [=](const Problem& problem, const GuardedOutputs& outputs) {
    run_isolated(
        [&] {
          const PortLibrary library(file);
          const bb_variant* variant = library.find(problem.kernel(), variant_name);
          if (variant == nullptr) throw PortError(Status::unavailable, "it has no such variant");
          const PortSession session(library.table(), {device, static_cast<int>(worker_count())});
          Trial trial(session, *variant, OutputPlace::job);
          trial.upload(problem);
          trial.execute(outputs);
        },
        INFINITY);
  };
  return {file.name + ":" + variant_name, solve};
}

}  // namespace

WitnessList witnesses_for(const OutputSource& source) {
  return [source](double terms) {
    const std::vector<PortFile> files = own_ports();
    std::vector<Witness> witnesses;
    const auto add = [&](const std::vector<std::string>& ports, const char* variant) {
      for (const std::string& port : ports) {
        for (const PortFile& file : files) {
          if (file.name == port && !(port == source.port && variant == source.variant))
            witnesses.push_back(witness_by(file, variant, source.device));
        }
      }
    };
    const auto add_on_gpu = [&](const char* variant) {
      if (source.is_gpu && terms > kTermsWorthOpeningAGpu)
        add(native_ports(/*on_gpu=*/true), variant);
    };
    // All our ports share their tuned loops, so for those the straight code is more independent.
    const bool prefers_baseline =
        own_port_named(source.port) != nullptr && source.variant != "baseline";
    const bool baseline_is_quick =
        terms <= kBaselineTermsForEachCore * static_cast<double>(worker_count());
    if (prefers_baseline) add_on_gpu("baseline");
    if (prefers_baseline && baseline_is_quick) add(native_ports(/*on_gpu=*/false), "baseline");
    add_on_gpu("tuned");
    for (const OwnPort& own : kOwnPorts) {
      if (!own.is_gpu) add({own.name}, "tuned");
    }
    add(native_ports(/*on_gpu=*/false), "baseline");
    return witnesses;
  };
}

}  // namespace braggbench
