// Integrated reflections, for scaling programs such as POINTLESS and AIMLESS.
#pragma once

#include <span>
#include <string>

#include "experiment/dials/outputs/reflection_table.hpp"

namespace braggbench::expt {

// Less complete reflections are left out, as by DIALS: their correction is too uncertain.
inline constexpr double kLeastPartialityInMtz = 0.4;

// Refuses what an MTZ file cannot hold, so that this is known before any long work.
void require_fit_for_mtz(std::span<const Experiment> experiments);

std::string encode_unmerged_mtz(std::span<const Experiment> experiments,
                                std::span<const Integrated> reflections);

}  // namespace braggbench::expt
