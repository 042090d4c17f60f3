// Comparing with the peers' images.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <vector>

#include "tests/conformance/on_port_with_data.hpp"

namespace braggbench::test {

inline auto fp64_ports() { return testing::Values("reference", "openmp:tuned", "cuda:tuned"); }

inline std::filesystem::path first_that_exists(const std::filesystem::path& preferred,
                                               const std::filesystem::path& other) {
  return std::filesystem::exists(preferred) ? preferred : other;
}

// Each set of golden images states its own.
struct Tolerance {
  double of_pixel;
  double of_peak;
};

template <class Real>
testing::AssertionResult agrees(const std::vector<Real>& found, const std::vector<Real>& expected,
                                Tolerance tolerance) {
  if (found.size() != expected.size() || expected.empty()) {
    return testing::AssertionFailure() << found.size() << " pixels, not " << expected.size();
  }
  const double peak = *std::max_element(expected.begin(), expected.end());
  for (std::size_t n = 0; n < found.size(); ++n) {
    const double error = std::abs(static_cast<double>(found[n]) - expected[n]);
    if (!(error <= tolerance.of_pixel * std::abs(expected[n]) + tolerance.of_peak * peak)) {
      return testing::AssertionFailure()
             << "element " << n << " is " << found[n] << ", not " << expected[n];
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace braggbench::test
