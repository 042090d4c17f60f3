#include "ports/common/algorithms/spot_finding/spot_finder.hpp"
#include "ports/common/gpu/nvidia.cuh"
#include "ports/common/gpu/step_device.cuh"
#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::cuda {

std::vector<bb_variant> spot_finding_variants() {
  return {make_variant<run_spot_finding<gpu::StepDevice<gpu::Nvidia, false>>>("baseline", BB_FP64),
          make_variant<run_spot_finding<gpu::StepDevice<gpu::Nvidia, true>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::cuda
