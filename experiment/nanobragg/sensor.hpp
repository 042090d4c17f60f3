// The detector of a recipe: its panels, sensor layers and mask.
#pragma once

#include <cstdint>
#include <optional>

#include "experiment/nanobragg/detector_frame.hpp"
#include "experiment/nanobragg/recipe.hpp"
#include "model/experiment.hpp"

namespace braggbench {

// Oversampling is left at 1.
Detector build_detector(const Recipe& recipe, const DetectorFrame& frame,
                        const std::optional<SmvImage>& mask, InputContext& context);

void set_oversampling(Detector& detector, double oversample);

// Whether pixel (i, j) of a panel is within -roi.
bool is_in_region(const DetectorFlags& flags, std::int64_t i, std::int64_t j);

}  // namespace braggbench
