// Serial Poisson counts, one element at a time. docs/kernels.md defines the draws.
#pragma once

#include <cstdint>

#include "model/noise.h"
#include "reference/estimate.hpp"

namespace braggbench::reference {

// ln(mean^k exp(-mean) / k!), to about 1e-10 even where its terms reach 1e11.
double log_poisson_probability(double k, double mean);

// Hoermann's transformed rejection, for means of 10 and more (Insurance: Mathematics and Economics
// 12, 39, 1993). A uniform u in (-1/2, 1/2) proposes floor(position(u)), which is accepted with
// probability acceptance(u, k). That gives the Poisson law exactly as long as it is at most 1.
class PoissonHat {
 public:
  explicit PoissonHat(double mean);
  [[nodiscard]] double position(double u) const;
  [[nodiscard]] double acceptance(double u, double k) const;

 private:
  double mean_;
  double b_;
  double a_;
  double area_;
};

// The count that the kernel gives an element of this mean, without its range.
double poisson_count(double mean, std::uint64_t seed, std::uint32_t image, std::uint64_t element);

class Noise {
 public:
  // The problem must outlive this object, and its means be on the host. Counts are integers, so
  // every precision class has the same bound.
  Noise(const bb_noise& problem, const Rounding& /*unused*/) : problem_(problem) {}
  Noise(bb_noise&& temporary, const Rounding& rounding) = delete;

  // One count. Its range is wider than one value only if a draw lies within rounding of a tie.
  [[nodiscard]] Estimate operator()(std::uint64_t element) const;

 private:
  const bb_noise& problem_;
};

}  // namespace braggbench::reference
