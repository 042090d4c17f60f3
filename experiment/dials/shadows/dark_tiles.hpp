// Which tiles are so far below the background of their rings that they lie in a shadow.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "experiment/dials/shadows/ring_background.hpp"

namespace braggbench::shadows {

enum class Search { without_arms, arms_too };

// By tile: 1 in a shadow, in its penumbra, or within the uncertainty of its edge. Nothing if
// there is no background to show one.
std::optional<std::vector<std::uint8_t>> find_dark_tiles(
    const Tiling& tiling, std::span<const TileBackground> backgrounds, Search search);

}  // namespace braggbench::shadows
