// The faults of peers that depend on loop order.
#include <algorithm>

#include "experiment/nanobragg/amplitudes.hpp"
#include "experiment/nanobragg/shortcuts.hpp"

namespace braggbench {
namespace {

bool leaves_interpolation_range(const Simulation& simulation) {
  const Eigen::AlignedBox3d seen = indices_seen(simulation);
  const std::vector<StructureFactors>& tables = simulation.crystal.tables;
  return std::any_of(tables.begin(), tables.end(), [&](const StructureFactors& table) {
    const Eigen::Array3d first = Eigen::Array3i(table.first.data()).cast<double>();
    const Eigen::Array3d count = Eigen::Array3i(table.count.data()).cast<double>();
    const Eigen::AlignedBox3d range((first + 2).matrix(), (first + count - 3).matrix());
    return !range.isEmpty() && !range.contains(seen);
  });
}

bool has_stale_rotation(const bb_crystal& crystal) {
  if (crystal.phi_count == 1 || crystal.phi_step_rad == 0) return false;
  for (std::uint32_t step = 0; step < crystal.phi_count; ++step) {
    if (crystal.first_phi_rad + step * crystal.phi_step_rad == 0) return true;
  }
  return false;
}

}  // namespace

void warn_of_peer_faults(const Recipe& recipe, const Simulation& simulation,
                         InputContext& context) {
  if (recipe.model == Model::physical) return;
  const std::string_view peer = recipe.model == Model::nanobragg ? "nanoBragg.c" : "simtbx";
  if (recipe.model == Model::nanobragg) {
    for (const char* flag : {"-oversample_omega", "-oversample_polar", "-oversample_thick"}) {
      if (!recipe.flags.given.contains(flag)) continue;
      context.warn(
          "{} takes its factor at every sample; nanoBragg.c multiplies its running sum "
          "instead, so its image differs",
          flag);
    }
  }
  if (simulation.crystal.settings.tricubic != 0 && leaves_interpolation_range(simulation)) {
    context.warn(
        "samples beyond the hkl table take the nearest F; {} stops interpolating at the "
        "first of them, so its image differs if any later ones lie within the table",
        peer);
  }
  if (has_stale_rotation(simulation.crystal.settings)) {
    context.warn(
        "one step has phi = 0, where {} reuses the rotation of another step, so its image "
        "differs",
        peer);
  }
}

}  // namespace braggbench
