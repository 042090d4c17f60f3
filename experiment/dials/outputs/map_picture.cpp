// The central slices of a reciprocal map and of its transform, as one picture.
#include <algorithm>

#include "experiment/dials/outputs/map_file.hpp"
#include "formats/images/png.hpp"

namespace braggbench {
namespace {

constexpr std::array<std::array<int, 2>, 3> kSliceAxes{{{0, 1}, {0, 2}, {1, 2}}};

// Row by row from the top. NaN stands for an empty voxel.
struct Slice {
  std::size_t width = 0;
  std::vector<double> values;
};
using Slices = std::array<Slice, 3>;

template <class Grid, class ValueOf>
Slices central_slices(const Grid& grid, ValueOf value_of) {
  Slices slices;
  for (std::size_t n = 0; n < slices.size(); ++n) {
    const auto [across, up] = kSliceAxes.at(n);
    const std::vector<double> columns = grid.axis(across).coordinates();
    const std::vector<double> rows = grid.axis(up).coordinates();
    slices.at(n).width = columns.size();
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
      for (const double column : columns) {
        std::array<double, 3> point{};
        point.at(across) = column;
        point.at(up) = *row;
        slices.at(n).values.push_back(value_of(grid.at({point[0], point[1], point[2]})));
      }
    }
  }
  return slices;
}

// White at the lowest 5% of the values, and black at the highest 0.2%. The root shows weak
// features beside strong ones.
class SliceGreys {
 public:
  explicit SliceGreys(const Slices& slices) {
    std::vector<double> all;
    for (const Slice& slice : slices)
      all.insert(all.end(), slice.values.begin(), slice.values.end());
    std::erase_if(all, [](double value) { return std::isnan(value); });
    if (all.empty()) return;
    std::sort(all.begin(), all.end());
    white_ = all[all.size() / 20];
    black_ = all[all.size() - 1 - all.size() / 500];
  }

  std::array<std::uint8_t, 3> operator()(double value) const {
    if (std::isnan(value)) return {214, 228, 245};
    const double share = value <= white_ ? 0 : std::min((value - white_) / (black_ - white_), 1.0);
    const auto grey = static_cast<std::uint8_t>(std::lround(255 * (1 - std::sqrt(share))));
    return {grey, grey, grey};
  }

 private:
  double white_ = 0;
  double black_ = 0;
};

// Two rows of three square tiles.
class SliceSheet {
 public:
  explicit SliceSheet(std::size_t longest_axis)
      : zoom_(std::max<std::size_t>(kTilePixels / longest_axis, 1)),
        pitch_(zoom_ * longest_axis + kGapPixels),
        samples_(3 * 6 * pitch_ * pitch_, kPaper) {}

  void paint_row(std::size_t row, const Slices& slices) {
    const SliceGreys colour_of(slices);
    for (std::size_t column = 0; column < slices.size(); ++column) {
      const Slice& slice = slices.at(column);
      const std::size_t width = zoom_ * slice.width;
      const std::size_t height = zoom_ * slice.values.size() / slice.width;
      const std::size_t left = column * pitch_ + (pitch_ - width) / 2;
      const std::size_t top = row * pitch_ + (pitch_ - height) / 2;
      for (std::size_t y = 0; y < height; ++y) {
        for (std::size_t x = 0; x < width; ++x) {
          const auto colour = colour_of(slice.values[y / zoom_ * slice.width + x / zoom_]);
          std::copy(colour.begin(), colour.end(),
                    &samples_[3 * ((top + y) * 3 * pitch_ + left + x)]);
        }
      }
    }
  }

  [[nodiscard]] std::string png() const { return encode_png(samples_, 3 * pitch_, 2 * pitch_); }

 private:
  static constexpr std::size_t kTilePixels = 512;
  static constexpr std::size_t kGapPixels = 8;
  static constexpr std::uint8_t kPaper = 128;

  std::size_t zoom_;
  std::size_t pitch_;
  std::vector<std::uint8_t> samples_;
};

}  // namespace

std::string draw_slices(const ReciprocalGrid& map, const PattersonGrid& transform) {
  SliceSheet sheet(std::max({map.axis(0).count, map.axis(1).count, map.axis(2).count}));
  sheet.paint_row(0, central_slices(map, [](bb_voxel voxel) {
                    return voxel.hits == 0 ? std::nan("") : mean_counts(voxel);
                  }));
  sheet.paint_row(
      1, central_slices(transform, [](std::complex<double> value) { return value.real(); }));
  return sheet.png();
}

}  // namespace braggbench
