#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace braggbench::shadows {

// The value that a `share`, below 1, of them are under. It reorders them, and needs at least one.
template <class Value>
Value quantile_of(std::vector<Value>& values, double share) {
  const auto chosen = values.begin() + static_cast<std::ptrdiff_t>(share * values.size());
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

}  // namespace braggbench::shadows
