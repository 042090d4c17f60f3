// Looking up F in a table.
#pragma once

#include <cstdint>

#include "model/simulation.h"
#include "ports/common/arithmetic/portable.hpp"

namespace braggbench::ports {

struct Node {
  std::int32_t h;
  std::int32_t k;
  std::int32_t l;
};

struct IndexBox {
  Node first;
  Node count;
};

BB_INLINE IndexBox box_of(const bb_structure_factors& table) {
  return {{table.first[0], table.first[1], table.first[2]},
          {table.count[0], table.count[1], table.count[2]}};
}

BB_INLINE double amplitude_at(const double* amplitudes, const IndexBox& box, Node node,
                              double default_amplitude) {
  const auto unsign = [](std::int32_t n) { return static_cast<std::uint32_t>(n); };
  // An index below the box wraps round to one above it.
  const std::uint32_t h = unsign(node.h) - unsign(box.first.h);
  const std::uint32_t k = unsign(node.k) - unsign(box.first.k);
  const std::uint32_t l = unsign(node.l) - unsign(box.first.l);
  const std::uint32_t position = (h * unsign(box.count.k) + k) * unsign(box.count.l) + l;
#ifdef BB_DEVICE_PASS
  const bool inside = h < unsign(box.count.h) && k < unsign(box.count.k) && l < unsign(box.count.l);
  return inside ? read_only(amplitudes + position) : default_amplitude;
#else
  // A condition on the read would keep a compiler from vectorising the loop around it.
  const std::int32_t inside = static_cast<std::int32_t>(h < unsign(box.count.h)) &
                              static_cast<std::int32_t>(k < unsign(box.count.k)) &
                              static_cast<std::int32_t>(l < unsign(box.count.l));
  const double share = inside;
  return share * amplitudes[static_cast<std::int32_t>(position) & -inside] +
         (1 - share) * default_amplitude;
#endif
}

// For a node that is known to lie in the box.
BB_INLINE double amplitude_inside(const double* amplitudes, const IndexBox& box, Node node) {
  const auto position_of = [&](std::uint32_t h, std::uint32_t k, std::uint32_t l) {
    return (h * box.count.k + k) * box.count.l + l;
  };
  const auto position = static_cast<std::int32_t>(
      position_of(node.h, node.k, node.l) - position_of(box.first.h, box.first.k, box.first.l));
  return read_only(amplitudes + position);
}

// h_min + 2 <= h <= h_max - 2 on all three axes.
BB_INLINE bool can_interpolate(const IndexBox& box, Vec3 index) {
  const auto within = [](double h, int first, int count) {
    return h >= first + 2 && h <= first + count - 3;
  };
  return within(index.x, box.first.h, box.count.h) && within(index.y, box.first.k, box.count.k) &&
         within(index.z, box.first.l, box.count.l);
}

// The cubic through the values at -1, 0, 1 and 2, evaluated at t.
class Cubic {
 public:
  BB_INLINE explicit Cubic(double t)
      : before_(t * (t - 1) * (t - 2) * (-1.0 / 6)),
        left_((t + 1) * (t - 1) * (t - 2) * 0.5),
        right_((t + 1) * t * (t - 2) * -0.5),
        after_((t + 1) * t * (t - 1) * (1.0 / 6)) {}

  template <class ValueAt>
  BB_INLINE double operator()(const ValueAt& value_at) const {
    return before_ * value_at(-1) + left_ * value_at(0) + right_ * value_at(1) +
           after_ * value_at(2);
  }

 private:
  double before_;
  double left_;
  double right_;
  double after_;
};

// Requires can_interpolate.
BB_RARE double tricubic_amplitude(const double* amplitudes, const IndexBox& box, Vec3 index) {
  const Vec3 corner{::floor(index.x), ::floor(index.y), ::floor(index.z)};
  const Cubic along_h(index.x - corner.x);
  const Cubic along_k(index.y - corner.y);
  const Cubic along_l(index.z - corner.z);
  const int k_stride = box.count.l;
  const int h_stride = box.count.k * k_stride;
  const int centre = (static_cast<int>(corner.x) - box.first.h) * h_stride +
                     (static_cast<int>(corner.y) - box.first.k) * k_stride +
                     (static_cast<int>(corner.z) - box.first.l);
  return along_h([&](int i) {
    return along_k([&](int j) {
      return along_l([&](int k) { return amplitudes[centre + i * h_stride + j * k_stride + k]; });
    });
  });
}

}  // namespace braggbench::ports
