#include "model/integration.hpp"

#include "reference/integration.hpp"
#include "runtime/reference_port/held_problem.hpp"

namespace braggbench::reference_port_parts {
namespace {

struct HeldIntegration {
  using Problem = bb_integration;
  static constexpr const char* kKernel = Integration::kKernel.data();

  explicit HeldIntegration(bb_context& context) : spot_finding(context) {}

  void load(const Problem& loaded, std::uint64_t unchanged_parts) {
    spot_finding.load(*loaded.spot_finding, unchanged_parts);
    problem = loaded;
    problem.spot_finding = &spot_finding.problem;
  }

  [[nodiscard]] std::uint64_t output_count() const {
    return problem.prediction_count * (sizeof(bb_reflection) / sizeof(double));
  }

  HeldWithFrames<SpotFinding> spot_finding;
  Problem problem{};
};

void solve_integration(ports::SerialContext& /*context*/, HeldIntegration& held, double* table) {
  for (const auto& member : reference::integrate(held.problem, reference::kFp64))
    *table++ = member.value;
}

}  // namespace

std::vector<bb_variant> integration_variants() { return serial_variant<solve_integration>(); }

}  // namespace braggbench::reference_port_parts
