// Branch-free elementary functions for arguments that are already reduced. Unlike the maths
// library's they vectorise, and they skip its range checks.
#pragma once

#include <cstdint>

#include "ports/common/arithmetic/portable.hpp"

namespace braggbench::ports {

// c0 + x (c1 + x (c2 + ...))
template <class Real, class... Higher>
BB_INLINE Real polynomial(Real x, double c0, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return static_cast<Real>(c0);
  } else {
    return static_cast<Real>(c0) + x * polynomial(x, higher...);
  }
}

struct Split {
  std::int32_t nearest;
  double remainder;  // within [-1/2, 1/2]
};

// Adding 1.5 2^52 rounds to an integer and leaves its last 32 bits in those of the sum.
BB_INLINE Split split(double x) {
  constexpr double kShift = 0x1.8p52;
  const double shifted = x + kShift;
  return {static_cast<std::int32_t>(bit_cast<std::uint64_t>(shifted)), x - (shifted - kShift)};
}

// sin(pi x) / pi for |x| <= 1/2. Minimax fits, with relative errors of 1.6e-16 and 6.1e-9.
BB_INLINE double sin_pi_over_pi(double x) {
  return x * polynomial(x * x, 1, -1.644934066848179, 0.8117424252786983, -0.1907518239662087,
                        0.02614784532840356, -0.0023460596732604723, 0.00014832760007340017,
                        -6.726091127413208e-06);
}

BB_INLINE float sin_pi_over_pi(float x) {
  return x * polynomial(x * x, 1, -1.6449333645037414, 0.8117164085601795, -0.19044738160329694,
                        0.024725030417163826);
}

// The same fit times 40.4457, for ratios of sines. It takes one operation less, since in t it is
// monic and has no cubic term. With rounding it is within 4e-7, where the above is within 1.6e-7.
BB_INLINE float scaled_sin_pi(float x) {
  const float t = x * x - 1.925682F;
  return x * (((t * t + 10.580893F) * t + 2.7840784F) * t - 7.180806F);
}

// 2^x for |x| <= 1/2. Chebyshev fits, with errors of 3.2e-18 and 2.0e-9.
BB_INLINE double exp2_reduced(double x) {
  return polynomial(x, 1, 0.6931471805599453, 0.24022650695910158, 0.055504108664821625,
                    0.009618129107587256, 0.001333355814640647, 0.00015403530463724353,
                    1.5252733841556773e-05, 1.3215432535912375e-06, 1.0178057087733941e-07,
                    7.074194297288521e-09, 4.4558179083360645e-10);
}

BB_INLINE float exp2_reduced(float x) {
  return polynomial(x, 1, 0.6931472067028326, 0.24022650922288757, 0.05550327226670302,
                    0.009618056678524637, 0.0013400428177615838, 0.0001546144469856913);
}

inline constexpr double kLog2E = 1.4426950408889634;

// 2^x with the precision of Real and the range of double, for |x| under 1020.
template <class Real = double>
BB_INLINE double bounded_power_of_two(double x) {
#ifdef BB_DEVICE_PASS
  if constexpr (sizeof(Real) == sizeof(float)) {
    // A GPU's conversions are slow, so bits are moved instead. Next to 1.5 2^20 a double's upper
    // word ends in floor(x), and its lower word is the fraction, here rounded to a float's 23 bits.
    const auto fixed = bit_cast<std::uint64_t>(x + (0x1.8p20 + 0x1p-24));
    const std::uint32_t one_and_fraction = static_cast<std::uint32_t>(fixed) >> 9U | 0x3f800000U;
    const auto bits = bit_cast<std::uint32_t>(::exp2f(bit_cast<float>(one_and_fraction)));
    const std::uint32_t high =
        (bits >> 3U) + ((static_cast<std::uint32_t>(fixed >> 32U) + 1023U - 128U) << 20U);
    return bit_cast<double>(std::uint64_t{high} << 32U | bits << 29U);
  }
#endif
  const Split power = split(x);
  const auto scale = bit_cast<double>(static_cast<std::uint64_t>(power.nearest + 1023) << 52U);
  return scale * exp2_reduced(static_cast<Real>(power.remainder));
}

// The same for any x. It stops at 2^-1000 and 2^1000.
template <class Real = double>
BB_INLINE double power_of_two(double x) {
  return bounded_power_of_two<Real>(smaller(larger(x, -1000.0), 1000.0));
}

// It stops at about 2^-120 and 2^120.
BB_INLINE float power_of_two(float x) {
#ifdef BB_DEVICE_PASS
  return ::exp2f(x);
#else
  constexpr float kShift =
      0x1.8p23F + 127;  // rounds, and leaves the biased exponent in the last bits
  const float bounded = smaller(larger(x, -120.0F), 120.0F);
  const float shifted = bounded + kShift;
  return bit_cast<float>(bit_cast<std::uint32_t>(shifted) << 23U) *
         exp2_reduced(bounded - (shifted - kShift));
#endif
}

}  // namespace braggbench::ports
