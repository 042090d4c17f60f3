// The parts of the kernel "background" that have files of their own.
#pragma once

#include "datasets/draws.hpp"
#include "model/background.hpp"

namespace braggbench::random {

Background draw_background(Draws& draws);

}  // namespace braggbench::random

namespace braggbench {

Background copy_without_base(const bb_background& view);

}  // namespace braggbench
