#include "ports/common/spot_finder.hpp"
#include "ports/cuda/frame_device.cuh"
#include "ports/cuda/variants.hpp"

namespace braggbench::ports::cuda {

std::vector<bb_variant> spot_finding_variants() {
  return {make_variant<run_spot_finding<FrameDevice<false>>>("baseline", BB_FP64),
          make_variant<run_spot_finding<FrameDevice<true>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::cuda
