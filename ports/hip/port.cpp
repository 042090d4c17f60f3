#include "kernel_list.hpp"
#include "ports/hip/context.hpp"
#include "revision.hpp"

const bb_port* bb_get_port() {
  using namespace braggbench::ports;
  static const FunctionTable table(
      {"hip", BB_GPU, braggbench::kRevision, BB_PORT_COMPILER, BB_PORT_FLAGS,
       braggbench::port_lines("hip") + braggbench::port_lines("common/gpu")},
      open_context<hip::Context>, variants_of(hip::kEachKernel));
  return table.get();
}
