// A reciprocal map and its transform as files. docs/frames.md lists their contents.
#pragma once

#include <string>

#include "model/grids.hpp"
#include "support/geometry.hpp"

namespace braggbench {

// NeXus. `cell_A` has the rows a, b and c.
std::string encode_map_file(const ReciprocalGrid& map, const PattersonGrid& transform,
                            const Matrix3d& cell_A, bool has_whole_counts);

// A PNG with hk0, h0l and 0kl above, and xy0, x0z and 0yz below. A slice's first axis runs to the
// right, and its second upwards.
std::string draw_slices(const ReciprocalGrid& map, const PattersonGrid& transform);

}  // namespace braggbench
