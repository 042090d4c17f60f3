#include "kernel_list.hpp"
#include "ports/sycl/context.hpp"
#include "revision.hpp"

const bb_port* bb_get_port() {
  using namespace braggbench::ports;
  namespace own = braggbench::ports::sycl;
  static const FunctionTable table(
      {"sycl", own::Context::kIsForGpu ? BB_GPU : BB_CPU, braggbench::kRevision, BB_PORT_COMPILER,
       BB_PORT_FLAGS, braggbench::port_lines("sycl") + braggbench::port_lines("common/functors")},
      open_context<own::Context>, variants_of(own::kEachKernel));
  return table.get();
}
