// A picture of where an output is wrong.
#include <algorithm>
#include <array>

#include "formats/images/png.hpp"
#include "reference/experiment.hpp"
#include "validate/diagnosis/evidence.hpp"

namespace braggbench {
namespace {

constexpr std::uint64_t kLongestSide = 1024;

using Colour = std::array<std::uint8_t, 3>;

// Where elements share a dot of the picture, the highest rank shows.
struct Dot {
  double rank = 0;
  Colour colour{255, 255, 255};
};

// Greys cover eight decades of the expected value, and reds and blues eight of the error over its
// bound.
Dot dot_for(const CheckedElement& one, double largest) {
  const auto shade = [](double from, double to, double share) {
    return static_cast<std::uint8_t>(from + (to - from) * share);
  };
  const auto share_of_decades = [](double ratio) {
    return ratio > 1 ? std::min(std::log10(ratio) / 8, 1.0) : 0;
  };
  if (one.is_right()) {
    const double strength = share_of_decades(1e8 * std::abs(one.expected.value) / largest);
    const std::uint8_t grey = shade(235, 110, strength);
    return {1 + strength, {grey, grey, grey}};
  }
  if (!std::isfinite(one.found)) return {5, {0, 160, 60}};
  const double excess = share_of_decades(one.share_of_bound());
  const std::uint8_t pale = shade(150, 0, excess);
  return {3 + excess, one.error() > 0 ? Colour{230, pale, pale} : Colour{pale, pale, 230}};
}

// The place of each element in one rectangle.
class Sheet {
 public:
  explicit Sheet(const Evidence& evidence) : detector_(evidence.oracle->detector) {
    if (detector_ == nullptr) {
      const std::uint64_t count = std::max<std::uint64_t>(evidence.found.layout.count, 1);
      const std::uint64_t columns = std::max<std::uint64_t>(evidence.oracle->columns.size(), 1);
      width_ = columns * (1 + static_cast<std::uint64_t>(std::sqrt(count)) / columns);
      height_ = (count + width_ - 1) / width_;
      return;
    }
    for (const bb_panel& panel : std::span(detector_->panels, detector_->panel_count)) {
      first_rows_.push_back(height_);
      width_ = std::max<std::uint64_t>(width_, panel.fast_count);
      height_ += panel.slow_count;
    }
  }

  [[nodiscard]] std::uint64_t width() const { return width_; }
  [[nodiscard]] std::uint64_t height() const { return height_; }

  [[nodiscard]] std::array<std::uint64_t, 2> column_and_row(std::uint64_t element) const {
    if (detector_ == nullptr) return {element % width_, element / width_};
    const reference::Pixel pixel = reference::locate(*detector_, element);
    return {pixel.fast, first_rows_[pixel.panel - detector_->panels] + pixel.slow};
  }

 private:
  const bb_detector* detector_;
  std::vector<std::uint64_t> first_rows_;  // of each panel
  std::uint64_t width_ = 0;
  std::uint64_t height_ = 0;
};

}  // namespace

std::string difference_png(const Evidence& evidence) {
  const Sheet sheet(evidence);
  const std::uint64_t side = std::max(sheet.width(), sheet.height());
  // A large sheet is binned into dots, and each dot is drawn large enough to be seen.
  const std::uint64_t bin = (2 * side + kLongestSide - 1) / kLongestSide;
  const std::uint64_t across = (sheet.width() + bin - 1) / bin;
  const std::uint64_t down = (sheet.height() + bin - 1) / bin;
  const std::uint64_t zoom =
      std::clamp<std::uint64_t>(kLongestSide / std::max(across, down), 1, 32);

  const double largest = largest_expected(evidence.checked);
  std::vector<Dot> dots(across * down);
  for (const CheckedElement& one : evidence.checked) {
    const auto [column, row] = sheet.column_and_row(one.element);
    Dot& shown = dots[row / bin * across + column / bin];
    if (const Dot dot = dot_for(one, largest); dot.rank > shown.rank) shown = dot;
  }

  std::vector<std::uint8_t> samples;
  for (std::uint64_t y = 0; y < down * zoom; ++y) {
    for (std::uint64_t x = 0; x < across * zoom; ++x) {
      const Colour& colour = dots[y / zoom * across + x / zoom].colour;
      samples.insert(samples.end(), colour.begin(), colour.end());
    }
  }
  return encode_png(samples, across * zoom, down * zoom);
}

}  // namespace braggbench
