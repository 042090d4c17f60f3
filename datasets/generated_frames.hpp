// The pixels of generated frames: background, spots, noise and the detector's faults.
#pragma once

#include <cstdint>
#include <vector>

#include "datasets/generated_spots.hpp"

namespace braggbench {

// All frames, one after the other. They do not depend on the number of threads.
std::vector<std::int32_t> generate_pixels(const FrameRecipe& recipe, const FrameLayout& layout,
                                          const std::vector<GeneratedSpot>& spots);

}  // namespace braggbench
