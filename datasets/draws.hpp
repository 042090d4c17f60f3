// A sequence of seeded choices. Compilers evaluate a call's arguments in different orders, so a
// statement makes one choice, or several between braces.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <numbers>

#include "support/geometry.hpp"
#include "support/seeded.hpp"

namespace braggbench::random {

class Draws {
 public:
  Draws(std::uint64_t seed, std::uint32_t problem_number) : seed_(seed), stream_(problem_number) {}

  double between(double least, double most) {
    return least + (most - least) * seeded_uniform(seed_, drawn_++, stream_);
  }
  double within(double modulus) { return between(-modulus, modulus); }
  // Each decade is as likely as any other.
  double magnitude(double least, double most) {
    return least * std::pow(most / least, between(0, 1));
  }
  bool chance(double probability) { return between(0, 1) < probability; }
  // Both ends are included.
  std::uint32_t integer(std::uint32_t least, std::uint32_t most) {
    return static_cast<std::uint32_t>(between(least, most + 1.0));
  }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[integer(0, choices.size() - 1)];
  }

  // From 1 to `most`: often 1, and often at or beside a power of two, as warps and tiles are.
  std::uint32_t count(std::uint32_t most) {
    if (chance(0.2)) return 1;
    const double size = magnitude(1, most + 1.0);
    if (chance(0.6)) return static_cast<std::uint32_t>(size);
    const double edge = std::exp2(std::round(std::log2(size))) + one_of({-1, 0, 1});
    return static_cast<std::uint32_t>(std::clamp<double>(edge, 1, most));
  }

  Vector3d vector(double modulus) { return {within(modulus), within(modulus), within(modulus)}; }
  Vector3d direction() {
    const double z = within(1);
    const double azimuth_rad = within(std::numbers::pi);
    const double radius = std::sqrt(1 - z * z);
    return {radius * std::cos(azimuth_rad), radius * std::sin(azimuth_rad), z};
  }
  Matrix3d rotation(double most_rad = std::numbers::pi) {
    const Vector3d axis = direction();
    return turn_about(axis, within(most_rad));
  }

 private:
  std::uint64_t seed_;
  std::uint32_t stream_;
  std::uint64_t drawn_ = 0;
};

}  // namespace braggbench::random
