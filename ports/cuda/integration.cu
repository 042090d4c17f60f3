#include "ports/common/algorithms/integration/integrator.hpp"
#include "ports/common/gpu/nvidia.cuh"
#include "ports/common/gpu/step_device.cuh"
#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::cuda {

std::vector<bb_variant> integration_variants() {
  return {make_variant<run_integration<gpu::StepDevice<gpu::Nvidia, false>>>("baseline", BB_FP64),
          make_variant<run_integration<gpu::StepDevice<gpu::Nvidia, true>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::cuda
