// The outputs of "reciprocal_map" and "fft", each addressed in its own coordinate frame. Only these
// classes know their wrap-around order, and that half of a transform is left out.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "model/reciprocal_map.h"

namespace braggbench {

// A point of reciprocal space, in units of a*, b* and c*.
struct Hkl {
  double h = 0;
  double k = 0;
  double l = 0;
};

// A point of direct space, in units of a, b and c.
struct CellPosition {
  double x = 0;
  double y = 0;
  double z = 0;
};

using GridSize = std::array<std::uint32_t, 3>;

inline std::uint64_t voxel_count(const GridSize& size) {
  return std::uint64_t{size[0]} * size[1] * size[2];
}

// The number of complex values that "fft" writes: half of the transform.
inline std::uint64_t transform_count(const GridSize& size) {
  return std::uint64_t{size[0]} * size[1] * (size[2] / 2 + 1);
}

struct GridShape {
  GridSize size{};
  std::uint32_t voxels_per_index = 4;
};

inline double mean_counts(const bb_voxel& voxel) {
  return voxel.hits == 0 ? 0 : voxel.counts / voxel.hits;
}

// The points of one axis: j step, for -count/2 <= j < count/2.
struct GridAxis {
  std::int64_t count;
  double step;

  [[nodiscard]] std::int64_t first() const { return -(count / 2); }
  [[nodiscard]] std::int64_t nearest(double coordinate) const {
    return static_cast<std::int64_t>(std::floor(coordinate / step + 0.5));
  }
  [[nodiscard]] bool has(std::int64_t j) const { return j >= first() && j < first() + count; }
  [[nodiscard]] std::int64_t wrapped(std::int64_t j) const { return (j % count + count) % count; }

  // The coordinates of all the points, from the least to the greatest.
  [[nodiscard]] std::vector<double> coordinates() const {
    std::vector<double> all;
    for (std::int64_t j = first(); has(j); ++j) all.push_back(static_cast<double>(j) * step);
    return all;
  }
};

class ReciprocalGrid {
 public:
  using Coordinate = Hkl;

  explicit ReciprocalGrid(const GridShape& shape)
      : shape_(shape), voxels_(voxel_count(shape.size)) {}

  [[nodiscard]] GridAxis axis(int number) const {
    return {shape_.size.at(number), 1.0 / shape_.voxels_per_index};
  }

  // The voxel that holds the point. Outside the grid that is an empty one.
  [[nodiscard]] bb_voxel at(Hkl point) const {
    std::int64_t element = 0;
    int number = 0;
    for (const double index : {point.h, point.k, point.l}) {
      const GridAxis along = axis(number++);
      const std::int64_t j = along.nearest(index);
      if (!along.has(j)) return {};
      element = element * along.count + along.wrapped(j);
    }
    return voxels_[element];
  }

  // All voxels, in the order of reciprocal_map.h.
  [[nodiscard]] std::span<bb_voxel> storage() { return voxels_; }

 private:
  GridShape shape_;
  std::vector<bb_voxel> voxels_;
};

// P(x) = sum over the voxels of their mean counts exp(-2 pi i h.x). It repeats after
// voxels_per_index cells.
class PattersonGrid {
 public:
  using Coordinate = CellPosition;

  explicit PattersonGrid(const GridShape& shape)
      : shape_(shape), half_(transform_count(shape.size)) {}

  [[nodiscard]] GridAxis axis(int number) const {
    return {shape_.size.at(number), 1.0 * shape_.voxels_per_index / shape_.size.at(number)};
  }

  // At the nearest point of the grid.
  [[nodiscard]] std::complex<double> at(CellPosition point) const {
    const GridAxis x = axis(0);
    const GridAxis y = axis(1);
    const GridAxis z = axis(2);
    const bool is_stored = z.wrapped(z.nearest(point.z)) <= z.count / 2;
    const int sign = is_stored ? 1 : -1;
    const std::int64_t row =
        x.wrapped(sign * x.nearest(point.x)) * y.count + y.wrapped(sign * y.nearest(point.y));
    const std::complex<double> value =
        half_[row * (z.count / 2 + 1) + z.wrapped(sign * z.nearest(point.z))];
    return is_stored ? value : std::conj(value);
  }

  // The stored half, in the order of fft.h.
  [[nodiscard]] std::span<std::complex<double>> storage() { return half_; }

 private:
  GridShape shape_;
  std::vector<std::complex<double>> half_;
};

}  // namespace braggbench
