#include "model/direct_sum.hpp"

#include "reference/direct_sum.hpp"
#include "runtime/reference_port/held_problem.hpp"

namespace braggbench::reference_port_parts {
namespace {

struct HeldDirectSum : HeldProblem<DirectSum> {
  using HeldProblem::HeldProblem;
  [[nodiscard]] std::uint64_t output_count() const { return problem.index_count; }
};

void solve_direct_sum(ports::SerialContext& /*context*/, HeldDirectSum& held,
                      std::complex<double>* factors) {
  const reference::DirectSum sum(held.problem, reference::kFp64);
  for (std::uint64_t index = 0; index < held.output_count(); ++index)
    factors[index] = sum.structure_factor(index).value;
}

}  // namespace

std::vector<bb_variant> direct_sum_variants() { return serial_variant<solve_direct_sum>(); }

}  // namespace braggbench::reference_port_parts
