#include "validate/faults/faults.hpp"

#include "revision.hpp"
#include "validate/faults/conduct.hpp"

namespace braggbench {

const ports::faults::Catalogue& ports::faults::whole_catalogue() {
  static const Catalogue catalogue = [] {
    Catalogue all;
    for (const auto add_faults_of_kernel : kEachKernel) add_faults_of_kernel(all);
    add_stale_state(all);
    add_lost_elements(all);
    add_hidden_work(all);
    return all;
  }();
  return catalogue;
}

const std::vector<Fault>& known_faults() { return ports::faults::whole_catalogue().faults; }

const bb_port* faults_port() {
  static const ports::FunctionTable table({"faults", BB_CPU, kRevision, __VERSION__, ""},
                                          ports::open_context<ports::faults::Context>,
                                          ports::faults::whole_catalogue().variants);
  return table.get();
}

}  // namespace braggbench
