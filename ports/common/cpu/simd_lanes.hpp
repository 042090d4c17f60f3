// Lanes that the compiler maps onto vector registers. It needs -fopenmp or -fopenmp-simd.
#pragma once

#include "ports/common/arithmetic/portable.hpp"

namespace braggbench::ports {

template <int kLanes>
struct SimdLanes {
  static constexpr int kCount = kLanes;

  template <class Body>
  BB_INLINE static void each(const Body& body) {
#pragma omp simd
    for (int lane = 0; lane < kCount; ++lane) body(lane);
  }
};

}  // namespace braggbench::ports
