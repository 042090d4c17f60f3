#include "ports/common/algorithms/integration/integrator.hpp"
#include "ports/common/gpu/step_device.cuh"
#include "ports/common/interface/function_table.hpp"
#include "ports/hip/card.cuh"

namespace braggbench::ports::hip {

std::vector<bb_variant> integration_variants() {
  return {make_variant<run_integration<gpu::StepDevice<Card, false>>>("baseline", BB_FP64),
          make_variant<run_integration<gpu::StepDevice<Card, true>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::hip
