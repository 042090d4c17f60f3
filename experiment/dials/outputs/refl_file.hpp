// Integrated reflections as a table of DIALS. docs/frames.md explains the columns.
#pragma once

#include <span>

#include "experiment/dials/outputs/written_list.hpp"
#include "formats/refl_table.hpp"

namespace braggbench::expt {

// Only summed reflections are written, since not every reader looks at the flags.
ReflTable integrated_table(const WrittenList& list, std::span<const Integrated> reflections);

// Where a ray meets the panel's face, and the scan's angle at the moment z.
refl::Triple position_mm_rad(const Experiment& experiment, const Panel& panel, const Vector3d& ray,
                             double z);

}  // namespace braggbench::expt
