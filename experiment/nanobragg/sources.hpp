// The beam: its sources, from grids, a file or a case, and their weights in each model.
#pragma once

#include <vector>

#include "experiment/nanobragg/detector_frame.hpp"
#include "experiment/nanobragg/recipe.hpp"
#include "model/experiment.hpp"

namespace braggbench {

// With the weights as given; those of a generated grid are 1.
std::vector<ListedSource> list_sources(const Recipe& recipe, const DetectorFrame& frame,
                                       InputContext& context);

enum class Scattering { spots, background };

// Every source sees table 0.
Beam build_beam(const Recipe& recipe, const DetectorFrame& frame,
                const std::vector<ListedSource>& sources, Scattering scattering);

inline double central_wavelength_A(const Flags& flags) {
  return flags.beam.wavelength_A.value_or(1);
}

}  // namespace braggbench
