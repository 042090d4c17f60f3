#include "ports/kokkos/context.hpp"
#include "ports/kokkos/variants.hpp"
#include "revision.hpp"

const bb_port* bb_get_port() {
  using namespace braggbench::ports;
  static const FunctionTable table(
      {BB_PORT_NAME, kokkos::kOnGpu ? BB_GPU : BB_CPU, braggbench::kRevision, BB_PORT_COMPILER,
       BB_PORT_FLAGS, braggbench::port_lines("kokkos")},
      open_context<kokkos::Context>,
      {kokkos::simulation_variants(), kokkos::background_variants(), kokkos::noise_variants(),
       kokkos::direct_sum_variants(), kokkos::spot_finding_variants(),
       kokkos::integration_variants(), kokkos::reciprocal_map_variants(), kokkos::fft_variants()});
  return table.get();
}
