#include "ports/common/algorithms/integration/integrator.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/sycl/launch.hpp"

namespace braggbench::ports::sycl {

std::vector<bb_variant> integration_variants() {
  return {make_variant<run_integration<BaselineDevice>>("baseline", BB_FP64),
          make_variant<run_integration<TunedDevice>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::sycl
