#include "ports/common/algorithms/indexing/indexer.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/openmp-target/launch.hpp"

namespace braggbench::ports::openmp_target {

std::vector<bb_variant> indexing_variants() {
  return {make_variant<run_indexing<BaselineDevice, UnrolledLanes<1>>>("baseline", BB_FP64),
          make_variant<run_indexing<TunedDevice, UnrolledLanes<4>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::openmp_target
