#include "experiment/nanobragg/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "experiment/nanobragg/amplitudes.hpp"
#include "reference/crystal.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

// `progress` runs from 0 to 1 over the sweep.
void apply_drift(const SweepPlan& plan, double progress, bb_crystal& crystal) {
  const Matrix3d turn = turn_xyz(progress / kDegreesPerRadian * to_vector(plan.misset_drift_deg));
  const double growth = 1 + progress * plan.cell_drift_percent / 100;
  store_rows(growth * reference::as_matrix(&crystal.cell_A[0][0]) * turn.transpose(),
             crystal.cell_A);
}

// Generated amplitudes otherwise cover only what the first frame sees.
void generate_for_whole_sweep(Recipe& recipe, const SweepPlan& plan, InputContext scratch) {
  if (!recipe.amplitudes || recipe.amplitudes->box) return;
  recipe.amplitudes->box = std::array<int, 6>{};
  Simulation largest = build_exposure(recipe, scratch).spots.value();
  if (plan.cell_drift_percent > 0) apply_drift(plan, 1, largest.crystal.settings);
  recipe.amplitudes->box = box_for_any_orientation(largest);
}

// A turn by d phi moves q by at most |q| d phi, and a fringe of a crystal of side L is 1 / L wide.
// Two steps across it sum the rocking curve of a square or Gaussian crystal to 1e-5.
void resolve_rocking_curves(double oscillation_rad, Simulation& simulation) {
  bb_crystal& crystal = simulation.crystal.settings;
  const Matrix3d sides_A = reference::as_matrix(&crystal.spot_metric[0][0]) *
                           reference::as_matrix(&crystal.cell_A[0][0]);
  double reach_per_A = reach_seen_per_A(simulation);
  if (simulation.settings.dmin_A > 0)
    reach_per_A = std::min(reach_per_A, 1 / simulation.settings.dmin_A);
  const double steps = std::max(
      std::ceil(2 * sides_A.rowwise().norm().maxCoeff() * reach_per_A * oscillation_rad), 1.0);
  limits::require(steps * static_cast<double>(simulation.crystal.domains.size()) / 9,
                  limits::kOrientations, "the automatic -phisteps x -mosaic_domains");
  crystal.phi_count = static_cast<std::uint32_t>(steps);
  crystal.phi_step_rad = oscillation_rad / steps;
}

}  // namespace

Exposure build_sweep(Recipe recipe, const SweepPlan& plan, InputContext& context) {
  Flags& flags = recipe.flags;
  // DIALS corrects for a synchrotron's polarisation, whatever a NeXus file says.
  if (!flags.given.contains("-polar")) flags.beam.kahn_factor = 1;
  const GridFlags phi = flags.crystal.phi_steps_rad;
  const Model model = recipe.model;
  generate_for_whole_sweep(recipe, plan, context);

  Exposure exposure = build_exposure(std::move(recipe), context);
  const ExposureFacts& facts = exposure.facts;
  if (facts.oscillation_rad == 0) reject("--frames needs -osc, the degrees of each frame");
  if (!exposure.spots) {
    if (plan.misset_drift_deg != Triple{} || plan.cell_drift_percent != 0)
      context.warn("--drift-misset and --drift-cell have no effect without a crystal");
  } else if (!phi.count && phi.step.value_or(0) == 0) {
    resolve_rocking_curves(facts.oscillation_rad, *exposure.spots);
    bb_crystal& crystal = exposure.spots->crystal.settings;
    if (model == Model::physical) crystal.first_phi_rad = facts.phi_rad + crystal.phi_step_rad / 2;
  }
  return exposure;
}

bb_crystal crystal_in_frame(const Exposure& exposure, const SweepPlan& plan, std::uint32_t frame) {
  bb_crystal crystal = exposure.spots.value().crystal.settings;
  crystal.first_phi_rad += frame * exposure.facts.oscillation_rad;
  apply_drift(plan, (frame + 0.5) / plan.frame_count, crystal);
  return crystal;
}

}  // namespace braggbench
