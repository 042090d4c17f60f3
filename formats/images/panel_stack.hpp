// One rectangle for all panels, as image files need: they are stacked along the slow axis, and the
// narrower ones padded on the right.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/experiment.hpp"

namespace braggbench {

class PanelStack {
 public:
  // The detector must outlive the stack.
  explicit PanelStack(const Detector& detector) : detector_(detector) {
    for (const bb_panel& panel : detector.panels) {
      width_ = std::max(width_, panel.fast_count);
      height_ += panel.slow_count;
    }
  }

  [[nodiscard]] std::uint32_t width() const { return width_; }
  [[nodiscard]] std::uint32_t height() const { return height_; }
  [[nodiscard]] std::size_t size() const { return std::size_t{width_} * height_; }

  // Calls visit(element of the image, position in the stack, i, j) for every pixel.
  template <class Visit>
  void for_each_pixel(Visit visit) const {
    std::size_t element = 0;
    std::size_t row_start = 0;
    for (const bb_panel& panel : detector_.panels) {
      for (std::uint32_t j = 0; j < panel.slow_count; ++j, row_start += width_) {
        for (std::uint32_t i = 0; i < panel.fast_count; ++i) visit(element++, row_start + i, i, j);
      }
    }
  }

  // The stack of value_of(element, i, j).
  template <class T, class ValueOf>
  [[nodiscard]] std::vector<T> of(ValueOf value_of, T padding = 0) const {
    std::vector<T> stack(size(), padding);
    for_each_pixel(
        [&](std::size_t element, std::size_t position, std::uint32_t i, std::uint32_t j) {
          stack[position] = static_cast<T>(value_of(element, i, j));
        });
    return stack;
  }

 private:
  const Detector& detector_;
  std::uint32_t width_ = 0;
  std::uint32_t height_ = 0;
};

}  // namespace braggbench
