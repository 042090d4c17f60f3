#include "kernel_list.hpp"
#include "ports/kokkos/context.hpp"
#include "revision.hpp"

const bb_port* bb_get_port() {
  using namespace braggbench::ports;
  static const FunctionTable table(
      {BB_PORT_NAME, kokkos::kProcessorIsGpu ? BB_GPU : BB_CPU, braggbench::kRevision,
       BB_PORT_COMPILER, BB_PORT_FLAGS,
       braggbench::port_lines("kokkos") + braggbench::port_lines("common/functors")},
      open_context<kokkos::Context>, variants_of(kokkos::kEachKernel));
  return table.get();
}
