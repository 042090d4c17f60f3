#include "ports/common/arithmetic/elementary.hpp"

#include <cmath>

#include <gtest/gtest.h>

namespace braggbench::ports {
namespace {

TEST(FloatSines, KeepTheirStatedRelativeErrorsDownToTinyArguments) {
  constexpr double kScale = 40.44567485;
  for (int step = 0; step < 300'000; ++step) {
    const auto x = static_cast<float>((step % 2 == 0 ? 0.5 : -0.5) * std::exp(-1e-4 * step));
    const double exact = std::sin(kPi * x) / kPi;
    ASSERT_NEAR(sin_pi_over_pi(x) / exact, 1, 1.6e-7) << x;
    ASSERT_NEAR(scaled_sin_pi(x) / exact / kScale, 1, 4e-7) << x;
  }
}

}  // namespace
}  // namespace braggbench::ports
