// What an output is allowed for its precision class, and for the type in which it was stored.
#pragma once

#include <array>

#include "reference/estimate.hpp"
#include "runtime/status.hpp"

namespace braggbench {

inline reference::Rounding rounding_of(Precision precision) {
  constexpr std::array kByPrecision{reference::kFp64, reference::kMixed, reference::kFp32};
  return kByPrecision.at(static_cast<std::size_t>(precision));
}

// Half a unit in the last place of a float32, or its least denormal.
inline reference::Estimate widened_for_float32(const reference::Estimate& expected) {
  return expected.widened(0x1p-24 * expected.largest_modulus() + 0x1p-149);
}

}  // namespace braggbench
