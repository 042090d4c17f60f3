#include "kernel_list.hpp"
#include "ports/openmp/context.hpp"
#include "revision.hpp"

const bb_port* bb_get_port() {
  using namespace braggbench::ports;
  static const FunctionTable table({"openmp", BB_CPU, braggbench::kRevision, BB_PORT_COMPILER,
                                    BB_PORT_FLAGS, braggbench::port_lines("openmp")},
                                   open_context<openmp::Context>, variants_of(openmp::kEachKernel));
  return table.get();
}
