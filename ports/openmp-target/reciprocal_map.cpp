#include "ports/common/algorithms/reciprocal_map/reciprocal_mapper.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/openmp-target/launch.hpp"

namespace braggbench::ports::openmp_target {

std::vector<bb_variant> reciprocal_map_variants() {
  using Strip = MapStrip<Intrinsics, UnrolledLanes<8>>;
  return {
      make_variant<run_reciprocal_map<BaselineDevice, MapPixel<Intrinsics>>>("baseline", BB_FP64),
      make_variant<run_reciprocal_map<TunedDevice, Strip>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::openmp_target
