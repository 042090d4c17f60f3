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

  // Each frame is searched on its own, and is numbered from the first of `frames`.
  [[nodiscard]] FoundSpots spots_on(FrameRange frames) const {
    const FrameReader shifted = [&](std::uint32_t frame, std::span<std::int32_t> pixels) {
      read(frames.first + frame, pixels);
    };
    const FrameLayout part{layout.panels, frames.end - frames.first, false};
    return find({{.layout = part, .reader = shifted}, criteria});
  }
};

}  // namespace braggbench::expt
