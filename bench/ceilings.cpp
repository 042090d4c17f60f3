#include "bench/ceilings.hpp"

#include <fmt/core.h>

#include "formats/text/text_table.hpp"
#include "validate/child_process.hpp"
#include "runtime/port_library.hpp"
#include "runtime/status.hpp"

namespace braggbench {
namespace {

Fields ceilings_by(const PortFile& file, DeviceChoice device) {
  const PortLibrary library(file);
  const bb_operations per_second = PortSession(library.table(), device).measure_ceilings();
  Fields fields;
  for (const Resource& resource : kResources)
    fields.push_back(fmt::format("{:.4g}", per_second.*resource.amount));
  return fields;
}

}  // namespace

std::optional<bb_operations> measure_ceilings(bool of_gpu, DeviceChoice device, double timeout_s) {
  for (const std::string& name : of_gpu ? Fields{"cuda", "hip"} : Fields{"openmp"}) {
    for (const PortFile& file : PortRequest(name).files()) {
      try {
        const Fields fields = run_isolated([&] { return ceilings_by(file, device); }, timeout_s);
        bb_operations per_second{};
        for (std::size_t n = 0; n < kResources.size(); ++n)
          per_second.*kResources[n].amount = parse_number(fields.at(n)).value_or(0);
        return per_second;
      } catch (const PortError&) {
        // The times stand without a ceiling.
      }
    }
  }
  return std::nullopt;
}

std::optional<Limit> binding_limit(bb_operations work, const bb_operations& per_second,
                                   double seconds) {
  // Without a unit for special functions, each is a polynomial.
  constexpr double kMultiplyAddsOfAPolynomial = 6;
  if (per_second.special == 0) work.fp32 += kMultiplyAddsOfAPolynomial * work.special;
  std::optional<Limit> limit;
  for (const auto& [name, amount] : kResources) {
    if (per_second.*amount <= 0 || seconds <= 0) continue;
    const double fraction = work.*amount / per_second.*amount / seconds;
    if (fraction > (limit ? limit->fraction : 0)) limit = {std::string(name), fraction};
  }
  return limit;
}

}  // namespace braggbench
