#include "ports/common/integrator.hpp"
#include "ports/cuda/frame_device.cuh"
#include "ports/cuda/variants.hpp"

namespace braggbench::ports::cuda {

std::vector<bb_variant> integration_variants() {
  return {make_variant<run_integration<FrameDevice<false>>>("baseline", BB_FP64),
          make_variant<run_integration<FrameDevice<true>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::cuda
