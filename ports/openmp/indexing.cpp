#include "ports/common/algorithms/indexing/indexer.hpp"
#include "ports/common/cpu/simd_lanes.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/openmp/step_device.hpp"

namespace braggbench::ports::openmp {

std::vector<bb_variant> indexing_variants() {
  return {make_variant<run_indexing<StepDevice<false>, UnrolledLanes<1>>>("baseline", BB_FP64),
          make_variant<run_indexing<StepDevice<true>, SimdLanes<32>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::openmp
