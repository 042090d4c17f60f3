// Owners of the arrays behind experiment.h. In `settings`, only `view()` fills in the sizes, counts
// and pointers.
#pragma once

#include <cstdint>
#include <vector>

#include "model/experiment.h"

namespace braggbench {

struct Detector {
  bb_detector settings{};
  std::vector<bb_panel> panels;
  std::vector<std::uint8_t> mask;  // empty keeps every pixel

  [[nodiscard]] std::uint64_t pixel_count() const {
    if (panels.empty()) return 0;
    const bb_panel& last = panels.back();
    return last.first_pixel + std::uint64_t{last.fast_count} * last.slow_count;
  }

  void add_panel(bb_panel panel) {
    panel.first_pixel = pixel_count();
    panels.push_back(panel);
  }

  [[nodiscard]] bb_detector view() const {
    bb_detector view = settings;
    view.struct_size = sizeof view;
    view.panels = panels.data();
    view.panel_count = static_cast<std::uint32_t>(panels.size());
    view.mask = mask.empty() ? nullptr : mask.data();
    view.pixel_count = pixel_count();
    return view;
  }
};

struct Beam {
  bb_beam settings{};
  std::vector<bb_source> sources;

  [[nodiscard]] bb_beam view() const {
    bb_beam view = settings;
    view.struct_size = sizeof view;
    view.sources = sources.data();
    view.source_count = static_cast<std::uint32_t>(sources.size());
    return view;
  }
};

inline Detector copy_of(const bb_detector& detector) {
  const std::uint64_t mask_bytes = detector.mask == nullptr ? 0 : detector.pixel_count;
  return {detector,
          {detector.panels, detector.panels + detector.panel_count},
          {detector.mask, detector.mask + mask_bytes}};
}

inline Beam copy_of(const bb_beam& beam) {
  return {beam, {beam.sources, beam.sources + beam.source_count}};
}

// The number of (layer, sub-pixel, source) triples in an image.
inline double ray_count(const bb_detector& detector, const bb_beam& beam) {
  return static_cast<double>(detector.pixel_count) * detector.layer_count * detector.oversample *
         detector.oversample * beam.source_count;
}

}  // namespace braggbench
