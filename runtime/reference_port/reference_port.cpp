#include "kernel_list.hpp"
#include "ports/common/cpu/host_device.hpp"
#include "revision.hpp"
#include "runtime/built_in_ports.hpp"

namespace braggbench {

const bb_port* reference_port() {
  static const ports::FunctionTable table({"reference", BB_CPU, kRevision, __VERSION__, ""},
                                          ports::open_context<ports::SerialContext>,
                                          ports::variants_of(reference_port_parts::kEachKernel));
  return table.get();
}

}  // namespace braggbench
