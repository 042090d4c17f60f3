// The small changes that make a problem into a sibling.
//
// A port that accepts a problem should accept its siblings. So 0 and 1 stay, equal values stay
// equal, whole indices stay whole, and nothing grows towards a limit.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "support/geometry.hpp"
#include "validate/problem.hpp"

namespace braggbench {

// The most by which a value shrinks. Geometry decides the work, since it decides which spots are
// lit, so it changes little: still 50 times what the class fp32 may round it by.
inline constexpr double kGeometryChange = 2e-4;
inline constexpr double kSlightChange = 0.01;
inline constexpr double kFreeChange = 0.4;

// Names a random number that serves a whole problem. Any other integer would do as well.
enum class Draw : std::uint64_t {
  distance = 1,
  pixel_size,
  wavelength,
  turn,
  roll,
  nodes,
  curves,
  noise_seed,
  image_number,
  cell,
  displacements,
  fractions,
  origin,
  cell_shifts,
  predictions
};

class Variation {
 public:
  Variation(std::uint64_t seed, std::uint64_t parts) : seed_(mixed(seed)), parts_(parts) {}

  [[nodiscard]] bool varies(std::uint64_t part) const { return (parts_ & part) != 0; }

  template <class Key>
  [[nodiscard]] std::uint64_t bits(Key key) const {
    return mixed(seed_ ^ static_cast<std::uint64_t>(key));
  }

  // From 1 - change to 1 - change / 2.
  template <class Key>
  [[nodiscard]] double factor(Key key, double change) const {
    return 1 - change * (0.5 + static_cast<double>(bits(key) >> 11U) * 0x1p-54);
  }

  // By a factor that depends on the value alone.
  void shrink(double& value, double change) const {
    if (std::abs(value) != 1)
      value *= factor(std::bit_cast<std::uint64_t>(std::abs(value)), change);
  }

  void shrink_each(std::span<double> values, double change) const {
    for (double& value : values) shrink(value, change);
  }

  // By a few places, so that neighbours stay neighbours.
  template <class Element>
  void roll(std::vector<Element>& list) const {
    if (list.size() < 2) return;
    const std::size_t places = 1 + bits(Draw::roll) % std::min<std::size_t>(list.size() - 1, 61);
    std::rotate(list.begin(), list.begin() + places, list.end());
  }

  [[nodiscard]] Matrix3d turn_by_up_to(double angle_rad) const {
    return turn_about(Vector3d(2, 3, 6) / 7, 1 - factor(Draw::turn, angle_rad));
  }

  void turn_rows(double (&rows)[3][3]) const {
    const Matrix3d turn = turn_by_up_to(kGeometryChange);
    for (double* row : rows) store(turn * Vector3d(row), row);
  }

 private:
  // The finaliser of SplitMix64. Philox would take longer than the kernels that are timed.
  static std::uint64_t mixed(std::uint64_t word) {
    word += 0x9E3779B97F4A7C15;
    word = (word ^ word >> 30U) * 0xBF58476D1CE4E5B9;
    word = (word ^ word >> 27U) * 0x94D049BB133111EB;
    return word ^ word >> 31U;
  }

  std::uint64_t seed_;
  std::uint64_t parts_;
};

}  // namespace braggbench
