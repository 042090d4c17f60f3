// A plane through background pixels, by least squares on sums that are exact in integers.
#pragma once

#include <cstdint>

#include "ports/common/arithmetic/portable.hpp"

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

// The first moments of a signal mask.
struct SignalSums {
  std::int64_t n, x, y, v;

  BB_INLINE void add(int at_x, int at_y, std::int32_t value) {
    *this = {n + 1, x + at_x, y + at_y, v + value};
  }
};

// a + b x + c y
class Plane {
 public:
  double a = 0;
  double b = 0;
  double c = 0;
  double pixels = 0;
  bool exists = false;  // not if the pixels lie in a line

  // With 1024 pixels within 31 of the centre, no product here leaves 63 bits.
  BB_INLINE explicit Plane(const Moments& m) {
    const std::int64_t xx = m.n * m.xx - m.x * m.x;
    const std::int64_t xy = m.n * m.xy - m.x * m.y;
    const std::int64_t yy = m.n * m.yy - m.y * m.y;
    const double determinant = real(xx * yy - xy * xy);
    if (determinant == 0) return;
    const double xv = real(m.n * m.xv - m.x * m.v);
    const double yv = real(m.n * m.yv - m.y * m.v);
    pixels = real(m.n);
    const double per_determinant = 1 / determinant;
    b = (xv * real(yy) - yv * real(xy)) / determinant;
    c = (yv * real(xx) - xv * real(xy)) / determinant;
    a = (real(m.v) - b * real(m.x) - c * real(m.y)) / pixels;
    exists = true;
    sum_x_ = real(m.x);
    sum_y_ = real(m.y);
    inverse_xx_ = real(yy) * per_determinant;
    inverse_xy_ = -real(xy) * per_determinant;
    inverse_yy_ = real(xx) * per_determinant;
  }

  [[nodiscard]] BB_INLINE double at(int x, int y) const { return a + b * x + c * y; }
  [[nodiscard]] BB_INLINE double sum_under(const SignalSums& mask) const {
    return a * real(mask.n) + b * real(mask.x) + c * real(mask.y);
  }
  [[nodiscard]] BB_INLINE double counts_above(const SignalSums& mask) const {
    return real(mask.v) - sum_under(mask);
  }

  // The variance that the background gives counts_above, in units of one pixel's: M from the mask's
  // own pixels, M^2 / Nb from the plane's height, and the rest from its slope.
  [[nodiscard]] BB_INLINE double variance_factor(const SignalSums& mask) const {
    const double m = real(mask.n);
    const double x = pixels * real(mask.x) - m * sum_x_;
    const double y = pixels * real(mask.y) - m * sum_y_;
    return m +
           (m * m + inverse_xx_ * x * x + 2 * inverse_xy_ * x * y + inverse_yy_ * y * y) / pixels;
  }

 private:
  BB_INLINE static double real(std::int64_t whole) { return static_cast<double>(whole); }

  double sum_x_ = 0;
  double sum_y_ = 0;
  // Of Nb^2 times the covariance of the pixels' places.
  double inverse_xx_ = 0;
  double inverse_xy_ = 0;
  double inverse_yy_ = 0;
};

}  // namespace braggbench::ports
