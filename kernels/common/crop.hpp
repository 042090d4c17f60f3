// What is left of a detector when only some of its panels, columns or rows are kept.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "validate/diagnosis/simplify.hpp"

namespace braggbench {

template <class Panel>
struct Crop {
  enum Axis { kPanels, kColumns, kRows };

  // move_origin(panel, columns, rows) moves a panel's origin past what is cut off.
  template <class MoveOrigin>
  Crop(const std::vector<Panel>& before, Axis axis, std::size_t first, std::size_t end,
       MoveOrigin move_origin) {
    const auto kept_of = [&](Axis which, std::size_t count) {
      return axis == which ? std::pair(std::min(first, count - 1), std::min(end, count))
                           : std::pair(std::size_t{0}, count);
    };
    const auto kept_panels = kept_of(kPanels, before.size());
    for (std::size_t n = kept_panels.first; n < kept_panels.second; ++n) {
      const auto [left, right] = kept_of(kColumns, before[n].fast_count);
      const auto [top, bottom] = kept_of(kRows, before[n].slow_count);
      Panel& panel = panels.emplace_back(before[n]);
      panel.first_pixel = pixels.size();
      panel.fast_count = right - left;
      panel.slow_count = bottom - top;
      move_origin(panel, static_cast<double>(left), static_cast<double>(top));
      for (std::size_t j = top; j < bottom; ++j) {
        for (std::size_t i = left; i < right; ++i)
          pixels.push_back(before[n].first_pixel + j * before[n].fast_count + i);
      }
    }
  }

  // Of none, one or several images, each with `pixels_before` values.
  template <class T>
  void apply_to(std::vector<T>& images, std::size_t pixels_before) const {
    std::vector<T> cropped;
    for (std::size_t start = 0; start < images.size(); start += pixels_before) {
      for (const std::size_t pixel : pixels) cropped.push_back(images[start + pixel]);
    }
    images = std::move(cropped);
  }

  // Adds the three sizes to `ways`, with crop(data, axis, first, end) as their `keep`.
  template <class Data, class Apply>
  static void list_sizes(Simplifications<Data>& ways, const std::vector<Panel>& all, Apply crop) {
    std::array<std::size_t, 3> counts{all.size(), 0, 0};
    for (const Panel& panel : all) {
      counts[kColumns] = std::max<std::size_t>(counts[kColumns], panel.fast_count);
      counts[kRows] = std::max<std::size_t>(counts[kRows], panel.slow_count);
    }
    for (const Axis axis : {kPanels, kColumns, kRows}) {
      ways.sizes.push_back(
          {std::array{"panels", "columns", "rows"}[axis], counts[axis],
           [=](Data& data, std::size_t first, std::size_t end) { crop(data, axis, first, end); }});
    }
  }

  std::vector<Panel> panels;
  std::vector<std::size_t> pixels;  // the earlier number of each
};

}  // namespace braggbench
