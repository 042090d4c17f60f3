#include "kernel_list.hpp"
#include "ports/openmp-target/context.hpp"
#include "revision.hpp"

const bb_port* bb_get_port() {
  using namespace braggbench::ports;
  namespace own = braggbench::ports::openmp_target;
  static const FunctionTable table(
      {"openmp-target", own::Context::kIsForGpu ? BB_GPU : BB_CPU, braggbench::kRevision,
       BB_PORT_COMPILER, BB_PORT_FLAGS,
       braggbench::port_lines("openmp-target") + braggbench::port_lines("common/functors")},
      open_context<own::Context>, variants_of(own::kEachKernel));
  return table.get();
}
