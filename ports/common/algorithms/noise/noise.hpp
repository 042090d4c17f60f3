// One Poisson count. docs/kernels.md defines the draws. kShortcuts (the `tuned` variant) settles
// most of them without a logarithm or an exponential; the counts are the same.
#pragma once

#include <cstdint>

#include "model/noise.h"
#include "ports/common/arithmetic/portable.hpp"
#include "ports/common/interface/device.hpp"

// Left alone, Random123 would compile for the device only.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define R123_CUDA_DEVICE __host__ __device__
#endif
#ifndef R123_USE_SSE
#define R123_USE_SSE 0
#endif
#include <Random123/philox.h>

namespace braggbench::ports {

struct NoiseScene {
  const double* means;
  std::uint64_t count;
  std::uint64_t seed;
  std::uint32_t image;
};

class NoiseInputs {
 public:
  using Problem = bb_noise;
  static constexpr const char* kKernel = "noise";

  explicit NoiseInputs(bb_context& context) : means_(context) {}

  void load(const bb_noise& problem, std::uint64_t /*unchanged_parts*/) {
    means_.clear();
    scene_ = {means_.place<double>(problem.means, problem.count), problem.count, problem.seed,
              problem.image};
  }
  [[nodiscard]] std::uint64_t output_count() const { return scene_.count; }
  [[nodiscard]] const NoiseScene& scene() const { return scene_; }

 private:
  DeviceArrays means_;
  NoiseScene scene_{};
};

struct UniformPair {
  double first;
  double second;
};

BB_INLINE UniformPair draw(const NoiseScene& scene, std::uint64_t element, std::uint32_t attempt) {
  const auto word = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits); };
  const philox4x32_ctr_t block =
      philox4x32_R(10, {{word(element), word(element >> 32U), attempt, scene.image}},
                   {{word(scene.seed), word(scene.seed >> 32U)}});
  // 52 bits as the mantissa of a number in [1, 2), moved to the middle of its step in (0, 1).
  const auto uniform = [](std::uint64_t high, std::uint64_t low) {
    return bit_cast<double>(0x3FF0000000000000U | high << 20U | low >> 12U) - (1 - 0x1p-53);
  };
  return {uniform(block.v[0], block.v[1]), uniform(block.v[2], block.v[3])};
}

template <bool kShortcuts>
BB_INLINE double count_by_inversion(double mean, double u) {
  if (kShortcuts && u <= 1 - mean) return 0;  // exp(-mean) is larger still
  // Everything is scaled by k!, which saves a division in each step.
  double term = ::exp(-mean);
  double cumulative = term;
  double k = 0;
  while (cumulative < u && k < 64) {
    k += 1;
    term *= mean;
    u *= k;
    cumulative = cumulative * k + term;
  }
  return k;
}

// ln(mean^k exp(-mean) / k!). Stirling's series is arranged so that its large terms cancel exactly.
BB_INLINE double log_poisson_probability(double k, double mean) {
  if (k < 16) {
    double factorial = 1;
    for (int factor = 2; factor <= static_cast<int>(k); ++factor) factorial *= factor;
    return k * ::log(mean) - mean - ::log(factorial);
  }
  const double r = 1 / k;
  const double correction =
      r * (1.0 / 12 - r * r * (1.0 / 360 - r * r * (1.0 / 1260 - r * r * (1.0 / 1680))));
  return (k - mean) - k * ::log1p((k - mean) / mean) - ::log(2 * kPi * k) / 2 - correction;
}

// Within |u| <= 0.43 the acceptance is never below this.
BB_INLINE double sure_acceptance(double b) { return 0.98 * (0.9277 - 3.6224 / (b - 2)); }

template <bool kShortcuts>
BB_INLINE double count_by_rejection(const NoiseScene& scene, std::uint64_t element, double mean) {
  const double b = 0.931 + 2.53 * ::sqrt(mean);
  const double a = -0.059 + 0.02483 * b;
  for (std::uint32_t attempt = 0;; ++attempt) {
    const UniformPair uniforms = draw(scene, element, attempt);
    const double u = uniforms.first - 0.5;
    const double margin = 0.5 - ::fabs(u);
    const double k = ::floor((2 * a / margin + b) * u + mean + 0.43);
    if (kShortcuts && margin >= 0.07 && uniforms.second <= sure_acceptance(b)) return k;
    if (k < 0) continue;
    const double area = 1.01 * (1.1239 + 1.1328 / (b - 3.4));
    const double slope = a / (margin * margin) + b;
    if (::log(uniforms.second * area / slope) <= log_poisson_probability(k, mean)) return k;
  }
}

template <bool kShortcuts>
BB_INLINE std::uint32_t poisson_count(const NoiseScene& scene, std::uint64_t element) {
  constexpr double kLargest = UINT32_MAX;
  const double mean = scene.means[element];
  if (!(mean > 0)) return 0;
  if (mean >= 2 * kLargest) return UINT32_MAX;
  const double count = mean < 10
                           ? count_by_inversion<kShortcuts>(mean, draw(scene, element, 0).first)
                           : count_by_rejection<kShortcuts>(scene, element, mean);
  return static_cast<std::uint32_t>(smaller(count, kLargest));
}

}  // namespace braggbench::ports
