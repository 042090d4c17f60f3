// A reciprocal map and its transform as NeXus. docs/frames.md lists the contents.
#pragma once

#include <string>

#include "model/grids.hpp"
#include "support/geometry.hpp"

namespace braggbench {

// `cell_A` has the rows a, b and c.
std::string encode_map_file(const ReciprocalGrid& map, const PattersonGrid& transform,
                            const Matrix3d& cell_A, bool has_whole_counts);

}  // namespace braggbench
