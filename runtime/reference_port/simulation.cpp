#include "model/simulation.hpp"

#include "reference/simulation.hpp"
#include "runtime/reference_port/held_problem.hpp"

namespace braggbench::reference_port_parts {
namespace {

struct HeldSimulation : HeldProblem<Simulation> {
  using HeldProblem::HeldProblem;
  [[nodiscard]] std::uint64_t output_count() const { return problem.detector->pixel_count; }
};

}  // namespace

std::vector<bb_variant> simulation_variants() {
  return serial_variant<solve_each<reference::Simulation, HeldSimulation>>();
}

}  // namespace braggbench::reference_port_parts
