// A plane through background pixels, by least squares on sums that are exact in integers.
#pragma once

#include <cstdint>

#include "ports/common/portable.hpp"

namespace braggbench::ports {

// Over pixels (x, y), measured from the centre pixel, with values v.
struct Moments {
  std::int64_t n, x, y, v, xx, xy, yy, xv, yv;

  BB_INLINE void add(int at_x, int at_y, std::int32_t value) {
    n += 1;
    x += at_x;
    y += at_y;
    v += value;
    xx += std::int64_t{at_x} * at_x;
    xy += std::int64_t{at_x} * at_y;
    yy += std::int64_t{at_y} * at_y;
    xv += std::int64_t{at_x} * value;
    yv += std::int64_t{at_y} * value;
  }
};

// a + b x + c y
struct Plane {
  double a = 0;
  double b = 0;
  double c = 0;
  bool exists = false;  // not if the pixels lie in a line

  // Within 24 pixels of the centre no product here leaves 63 bits.
  BB_INLINE explicit Plane(const Moments& m) {
    const std::int64_t xx = m.n * m.xx - m.x * m.x;
    const std::int64_t xy = m.n * m.xy - m.x * m.y;
    const std::int64_t yy = m.n * m.yy - m.y * m.y;
    const auto determinant = static_cast<double>(xx * yy - xy * xy);
    if (determinant == 0) return;
    const auto real = [](std::int64_t whole) { return static_cast<double>(whole); };
    const double xv = real(m.n * m.xv - m.x * m.v);
    const double yv = real(m.n * m.yv - m.y * m.v);
    b = (xv * real(yy) - yv * real(xy)) / determinant;
    c = (yv * real(xx) - xv * real(xy)) / determinant;
    a = (real(m.v) - b * real(m.x) - c * real(m.y)) / real(m.n);
    exists = true;
  }

  [[nodiscard]] BB_INLINE double at(int x, int y) const { return a + b * x + c * y; }
  // A pixel further than this from the plane is an outlier.
  [[nodiscard]] BB_INLINE double outlier_cut(double gain) const {
    return 4 * ::sqrt(gain * larger(::fabs(a), 1.0));
  }
};

// The first moments of a signal mask.
struct SignalSums {
  std::int64_t n, x, y, v;
};

struct Summed {
  double intensity;
  double variance;
  double background;
};

// Leslie (1999): var = g (|I| + |B| (1 + M / Nb))
BB_INLINE Summed sum_over_plane(const SignalSums& signal, const Plane& plane,
                                std::int64_t background_pixels, double gain) {
  const auto real = [](std::int64_t whole) { return static_cast<double>(whole); };
  const double background =
      plane.a * real(signal.n) + plane.b * real(signal.x) + plane.c * real(signal.y);
  const double intensity = real(signal.v) - background;
  const double ratio = real(signal.n) / real(background_pixels);
  return {intensity, gain * (::fabs(intensity) + ::fabs(background) * (1 + ratio)), background};
}

}  // namespace braggbench::ports
