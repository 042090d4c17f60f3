// The central slices of a reciprocal map and of its transform, as one picture.
#pragma once

#include <string>

#include "model/grids.hpp"

namespace braggbench {

// A PNG with hk0, h0l and 0kl above, and xy0, x0z and 0yz below. A slice's first axis runs to the
// right, and its second upwards.
std::string draw_slices(const ReciprocalGrid& map, const PattersonGrid& transform);

}  // namespace braggbench
