// The order in which a rank makes its images. A file system takes the writes to one file in turn,
// which is slower than a GPU makes images. So a rank may work in lanes, which have a part each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "campaign/files/image_range.hpp"

namespace braggbench {

// The lanes share its images in consecutive runs, and take turns.
struct Stretch {
  static constexpr int kMostRanksWithLanes = 8;  // more already write enough files at once

  ImageRange images;
  std::uint32_t lanes;

  [[nodiscard]] std::uint32_t lane_of(std::uint32_t turn) const { return turn % lanes; }
  [[nodiscard]] std::uint32_t image_of(std::uint32_t turn) const {
    const std::uint32_t lane = lane_of(turn);
    return images.first + lane * (images.size() / lanes) + std::min(lane, images.size() % lanes) +
           turn / lanes;
  }
};

// Stretches grow, so that parts stay few, and a campaign that is stopped has no image far ahead.
inline std::vector<Stretch> stretches_of(const ImageRanges& share, bool has_lanes) {
  constexpr std::uint32_t kMostLanes = 6;
  constexpr std::uint32_t kLeastInLane = 50;
  std::vector<Stretch> stretches;
  std::uint64_t length = has_lanes ? 2000 : UINT32_MAX;
  for (ImageRange rest : share) {
    while (rest.size() > 0) {
      const auto size = static_cast<std::uint32_t>(std::min<std::uint64_t>(length, rest.size()));
      stretches.push_back({{rest.first, rest.first + size},
                           has_lanes ? std::clamp(size / kLeastInLane, 1U, kMostLanes) : 1});
      rest.first += size;
      if (size == length) length *= 2;
    }
  }
  return stretches;
}

}  // namespace braggbench
