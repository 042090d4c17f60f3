#include "model/indexing.hpp"

#include "reference/indexing.hpp"
#include "runtime/reference_port/held_problem.hpp"

namespace braggbench::reference_port_parts {
namespace {

struct HeldIndexing : HeldProblem<Indexing> {
  using HeldProblem::HeldProblem;

  [[nodiscard]] std::uint64_t output_count() const {
    return std::uint64_t{9} * problem.max_lattices * problem.frame_count;
  }
};

void solve_indexing(ports::SerialContext& /*context*/, HeldIndexing& held, double* output) {
  const reference::Indexing indexing(held.problem);
  for (std::uint32_t frame = 0; frame < held.problem.frame_count; ++frame) {
    const std::vector<double> answer = indexing.solve(frame);
    output = std::copy(answer.begin(), answer.end(), output);
  }
}

}  // namespace

std::vector<bb_variant> indexing_variants() { return serial_variant<solve_indexing>(); }

}  // namespace braggbench::reference_port_parts
