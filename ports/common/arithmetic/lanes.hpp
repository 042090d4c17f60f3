// The tuned kernels treat a small group of pixels in lock-step. A port supplies a `Lanes` type that
// says how many there are and how to loop over them: a SIMD loop on a CPU, unrolled on a GPU.
#pragma once

#include "ports/common/arithmetic/portable.hpp"

namespace braggbench::ports {

// Lanes that are the registers of one thread.
template <int kLanes>
struct UnrolledLanes {
  static constexpr int kCount = kLanes;

  // Where any Lanes may stand, the calls for different lanes must be independent.
  template <class Body>
  BB_INLINE static void each(const Body& body) {
    BB_UNROLL_ON_DEVICE
    for (int lane = 0; lane < kCount; ++lane) body(lane);
  }
};

// For bodies that branch or call the maths library, which would not vectorise.
template <class Lanes, class Body>
BB_INLINE void each_in_turn(const Body& body) {
#ifdef __NVPTX__
#pragma unroll  // or Clang, unlike nvcc, keeps the lanes in memory
#endif
  for (int lane = 0; lane < Lanes::kCount; ++lane) body(lane);
}

template <class Lanes, class T = double>
struct PerLane {
  T values[Lanes::kCount];

  BB_INLINE T& operator[](int lane) { return values[lane]; }
  BB_INLINE T operator[](int lane) const { return values[lane]; }
};

template <class Lanes>
struct Vec3PerLane {
  PerLane<Lanes> x;
  PerLane<Lanes> y;
  PerLane<Lanes> z;

  BB_INLINE Vec3 operator[](int lane) const { return {x[lane], y[lane], z[lane]}; }
  BB_INLINE void set(int lane, Vec3 v) {
    x[lane] = v.x;
    y[lane] = v.y;
    z[lane] = v.z;
  }
};

}  // namespace braggbench::ports
