// What the plans of the two image kernels share.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/images/experiment.hpp"

namespace braggbench::ports::faults {

// An element's panel, and its number within that.
struct PanelElement {
  std::uint32_t panel;
  std::uint64_t within;

  PanelElement(const bb_detector& detector, std::uint64_t element)
      : panel(detector.panel_count - 1) {
    while (detector.panels[panel].first_pixel > element) --panel;
    within = element - detector.panels[panel].first_pixel;
  }

  [[nodiscard]] Pixel in_rows_of(std::uint32_t length) const {
    return {panel, static_cast<std::uint32_t>(within % length),
            static_cast<std::uint32_t>(within / length)};
  }
};

inline Pixel pixel_at(const bb_detector& detector, std::uint64_t element) {
  const PanelElement place(detector, element);
  return place.in_rows_of(detector.panels[place.panel].fast_count);
}

}  // namespace braggbench::ports::faults
