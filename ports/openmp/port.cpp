#include "ports/openmp/context.hpp"
#include "ports/openmp/variants.hpp"
#include "revision.hpp"

const bb_port* bb_get_port() {
  using namespace braggbench::ports;
  static const FunctionTable table(
      {"openmp", BB_CPU, braggbench::kRevision, BB_PORT_COMPILER, BB_PORT_FLAGS,
       braggbench::port_lines("openmp")},
      open_context<openmp::Context>,
      {openmp::simulation_variants(), openmp::background_variants(), openmp::noise_variants(),
       openmp::direct_sum_variants(), openmp::spot_finding_variants(),
       openmp::integration_variants(), openmp::reciprocal_map_variants(), openmp::fft_variants()});
  return table.get();
}
