#include "ports/common/algorithms/spot_finding/spot_finder.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/openmp-target/launch.hpp"

namespace braggbench::ports::openmp_target {

std::vector<bb_variant> spot_finding_variants() {
  return {make_variant<run_spot_finding<BaselineDevice>>("baseline", BB_FP64),
          make_variant<run_spot_finding<TunedDevice>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::openmp_target
