#include "ports/common/algorithms/indexing/indexer.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/step_device.hpp"

namespace braggbench::ports::kokkos {

std::vector<bb_variant> indexing_variants() {
  return {make_variant<run_indexing<StepDevice<false>, UnrolledLanes<1>>>("baseline", BB_FP64),
          make_variant<run_indexing<StepDevice<true>, Lanes<kOnGpu ? 4 : 32>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::kokkos
