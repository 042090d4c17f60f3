// For counting the least work of a kernel.
#pragma once

#include "model/port.h"
#include "runtime/status.hpp"

namespace braggbench {

// Operations for one ray, sample or term.
struct Cost {
  double fp64 = 0;
  double fp32 = 0;
  double special = 0;
};

inline void add_cost(bb_operations& work, double count, const Cost& each, Precision precision) {
  (precision == Precision::fp32 ? work.fp32 : work.fp64) += count * each.fp64;
  work.fp32 += count * each.fp32;
  work.special += count * each.special;
}

inline bb_operations bytes_moved(double memory_bytes, double link_bytes = 0) {
  return {sizeof(bb_operations), 0, 0, 0, memory_bytes, link_bytes};
}

}  // namespace braggbench
