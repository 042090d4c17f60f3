#include "kernel_list.hpp"
#include "ports/cuda/context.hpp"
#include "revision.hpp"

const bb_port* bb_get_port() {
  using namespace braggbench::ports;
  static const FunctionTable table(
      {"cuda", BB_GPU, braggbench::kRevision, BB_PORT_COMPILER, BB_PORT_FLAGS,
       braggbench::port_lines("cuda") + braggbench::port_lines("common/gpu")},
      open_context<cuda::Context>, variants_of(cuda::kEachKernel));
  return table.get();
}
