// DIALS's reflection tables, which are MessagePack. docs/frames.md explains the columns.
#pragma once

#include <span>
#include <string>

#include "experiment/dials/outputs/written_list.hpp"

namespace braggbench::expt {

// Only summed reflections are written, since not every reader looks at the flags.
std::string encode_refl(const WrittenList& list, std::span<const Integrated> reflections);

}  // namespace braggbench::expt
