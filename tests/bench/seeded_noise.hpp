// Timing noise that is the same on every machine.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "support/seeded.hpp"

namespace braggbench::test {

class SeededNoise {
 public:
  explicit SeededNoise(std::uint64_t seed) : seed_(seed) {}

  double uniform() { return seeded_uniform(seed_, drawn_++, 0); }

  double normal(double spread) {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return spread * radius * std::cos(2 * std::numbers::pi * uniform());
  }

  // As on a shared machine: one value in twenty is late by up to a factor of two.
  double spiky(double spread) {
    const double spike = uniform() < 0.05 ? 0.7 * uniform() : 0;
    return spike + normal(spread);
  }

  std::vector<double> normals(std::size_t count, double spread) {
    std::vector<double> values(count);
    for (double& value : values) value = normal(spread);
    return values;
  }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

}  // namespace braggbench::test
