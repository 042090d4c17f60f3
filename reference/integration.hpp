// From frames and predictions to the table of reflections. docs/kernels.md gives the method.
#pragma once

#include <cstdint>
#include <vector>

#include "model/integration.h"
#include "reference/estimate.hpp"

namespace braggbench::reference {

// The members of each bb_reflection in turn.
std::vector<Estimate> integrate(const bb_integration& problem, const Rounding& rounding);

enum class PixelUse : std::uint8_t { none, signal, background };

// For each element of one frame.
std::vector<PixelUse> pixel_uses(const bb_integration& problem, std::uint32_t frame);

}  // namespace braggbench::reference
