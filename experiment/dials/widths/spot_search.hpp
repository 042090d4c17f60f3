// How the widths of spots are learned from the frames of one recording.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "experiment/dials/expt_file.hpp"
#include "model/spot_finding.hpp"

namespace braggbench::expt {

struct SpotSearch {
  FrameLayout layout;
  FrameReader read;
  SpotCriteria criteria;
  std::function<FoundSpots(const SpotFinding&)> find;
  std::optional<FrameChunks> chunks{};  // of the same frames

  // Each frame is searched on its own, and is numbered from the first of `frames`.
  [[nodiscard]] FoundSpots spots_on(FrameRange frames) const {
    const FrameReader shifted = [&](std::uint32_t frame, std::span<std::int32_t> pixels) {
      read(frames.first + frame, pixels);
    };
    const FrameLayout part{layout.panels, frames.end - frames.first, false};
    std::optional<FrameChunks> stored = chunks;
    if (chunks) {
      stored->reader = [&](std::uint32_t frame, std::span<std::uint8_t> room) {
        return chunks->reader(frames.first + frame, room);
      };
    }
    return find({{.layout = part, .reader = shifted, .chunks = stored}, criteria});
  }
};

}  // namespace braggbench::expt
