#include "ports/hip/context.hpp"
#include "ports/hip/variants.hpp"
#include "revision.hpp"

const bb_port* bb_get_port() {
  using namespace braggbench::ports;
  static const FunctionTable table(
      {"hip", BB_GPU, braggbench::kRevision, BB_PORT_COMPILER, BB_PORT_FLAGS,
       braggbench::port_lines("hip") + braggbench::port_lines("common/gpu")},
      open_context<hip::Context>,
      {hip::simulation_variants(), hip::background_variants(), hip::noise_variants(),
       hip::direct_sum_variants(), hip::spot_finding_variants(), hip::integration_variants(),
       hip::reciprocal_map_variants(), hip::fft_variants()});
  return table.get();
}
