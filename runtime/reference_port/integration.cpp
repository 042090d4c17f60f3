#include "model/integration.hpp"

#include "reference/integration.hpp"
#include "runtime/reference_port/held_problem.hpp"

namespace braggbench::reference_port_parts {
namespace {

struct HeldIntegration : HeldProblem<Integration> {
  using HeldProblem::HeldProblem;
  [[nodiscard]] std::uint64_t output_count() const {
    return problem.prediction_count * (sizeof(bb_reflection) / sizeof(double));
  }
};

void solve_integration(ports::SerialContext& context, HeldIntegration& held, double* table) {
  HeldWithFrames<SpotFinding> on_host(context);
  on_host.load(*held.problem.spot_finding, 0);
  bb_integration problem = held.problem;
  problem.spot_finding = &on_host.problem;
  for (const auto& member : reference::integrate(problem, reference::kFp64))
    *table++ = member.value;
}

}  // namespace

std::vector<bb_variant> integration_variants() { return serial_variant<solve_integration>(); }

}  // namespace braggbench::reference_port_parts
