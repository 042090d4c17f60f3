// A picture of a frame with what the integration made of it.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "model/integration.hpp"

namespace braggbench {

// A PNG with one dot for each pixel. docs/frames.md explains the colours.
std::string draw_frame(const bb_integration& problem, std::span<const bb_reflection> reflections,
                       std::uint32_t frame);

}  // namespace braggbench
