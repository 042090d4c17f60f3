#include "ports/common/algorithms/spot_finding/spot_finder.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/openmp/step_device.hpp"

namespace braggbench::ports::openmp {

std::vector<bb_variant> spot_finding_variants() {
  return {make_variant<run_spot_finding<StepDevice<false>>>("baseline", BB_FP64),
          make_variant<run_spot_finding<StepDevice<true>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::openmp
