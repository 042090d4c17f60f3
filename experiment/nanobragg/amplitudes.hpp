// The structure factors of a recipe, from files, an atomic model or a seed.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "experiment/nanobragg/recipe.hpp"
#include "experiment/structure/atomic_model.hpp"
#include "model/simulation.hpp"
#include "support/geometry.hpp"

namespace braggbench {

struct AmplitudeFile {
  StructureFactors table;
  std::optional<std::array<double, 6>> cell;        // of an MTZ file or a model
  std::optional<AtomicModel> model = std::nullopt;  // in place of the table
};

// From a model, from -hkl, or else from the dump of an earlier run.
std::optional<AmplitudeFile> read_own_amplitudes(const Recipe& recipe, InputContext& context);

// Fills the crystal's tables and points each source at one. All else in `simulation` must be set.
void assign_amplitudes(const Recipe& recipe, const std::vector<ListedSource>& sources,
                       std::optional<AmplitudeFile> own, Simulation& simulation,
                       InputContext& context);

// The least and greatest (h, k, l) on a coarse grid of pixels, for the extreme sources and turns.
Eigen::AlignedBox3d indices_seen(const Simulation& simulation);

// The largest |q| on that grid.
double reach_seen_per_A(const Simulation& simulation);

// A box for GeneratedAmplitudes that holds what the detector sees in any orientation.
std::array<int, 6> box_for_any_orientation(const Simulation& simulation);

}  // namespace braggbench
