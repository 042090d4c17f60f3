#include "ports/cuda/context.hpp"
#include "ports/cuda/variants.hpp"
#include "revision.hpp"

const bb_port* bb_get_port() {
  using namespace braggbench::ports;
  static const FunctionTable table(
      {"cuda", BB_GPU, braggbench::kRevision, BB_PORT_COMPILER, BB_PORT_FLAGS,
       braggbench::port_lines("cuda") + braggbench::port_lines("common/gpu")},
      open_context<cuda::Context>,
      {cuda::simulation_variants(), cuda::background_variants(), cuda::noise_variants(),
       cuda::direct_sum_variants(), cuda::spot_finding_variants(), cuda::integration_variants(),
       cuda::reciprocal_map_variants(), cuda::fft_variants()});
  return table.get();
}
