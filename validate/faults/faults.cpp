#include "validate/faults/faults.hpp"

#include "revision.hpp"
#include "validate/faults/conduct.hpp"

namespace braggbench {
namespace {

const ports::faults::Catalogue& whole_catalogue() {
  static const ports::faults::Catalogue catalogue = [] {
    ports::faults::Catalogue all;
    add_simulation(all);
    add_background(all);
    add_noise(all);
    add_direct_sum(all);
    add_spot_finding(all);
    add_integration(all);
    add_reciprocal_map(all);
    add_fft(all);
    add_stale_state(all);
    add_lost_elements(all);
    add_hidden_work(all);
    return all;
  }();
  return catalogue;
}

}  // namespace

const bb_variant& ports::faults::right_variant(std::size_t kernel) {
  return whole_catalogue().right_variant(kKernelCases.at(kernel).kernel);
}

const std::vector<Fault>& known_faults() { return whole_catalogue().faults; }

const bb_port* faults_port() {
  static const ports::FunctionTable table({"faults", BB_CPU, kRevision, __VERSION__, ""},
                                          ports::open_context<ports::faults::Context>,
                                          {whole_catalogue().variants});
  return table.get();
}

}  // namespace braggbench
