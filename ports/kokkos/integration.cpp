#include "ports/common/algorithms/integration/integrator.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/step_device.hpp"

namespace braggbench::ports::kokkos {

std::vector<bb_variant> integration_variants() {
  return {make_variant<run_integration<StepDevice<false>>>("baseline", BB_FP64),
          make_variant<run_integration<StepDevice<true>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::kokkos
