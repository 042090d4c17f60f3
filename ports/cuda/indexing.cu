#include "ports/common/algorithms/indexing/indexer.hpp"
#include "ports/common/gpu/nvidia.cuh"
#include "ports/common/gpu/step_device.cuh"
#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::cuda {

std::vector<bb_variant> indexing_variants() {
  return {make_variant<run_indexing<gpu::StepDevice<gpu::Nvidia, false>, UnrolledLanes<1>>>(
              "baseline", BB_FP64),
          make_variant<run_indexing<gpu::StepDevice<gpu::Nvidia, true>, UnrolledLanes<4>>>(
              "tuned", BB_FP64)};
}

}  // namespace braggbench::ports::cuda
