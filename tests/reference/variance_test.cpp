// On noisy frames whose true intensities are known, z = (I - true) / sigma is standard normal.
#include <cmath>
#include <string>

#include <gmock/gmock.h>

#include "tests/support/program.hpp"
#include "tests/support/reflections.hpp"

namespace braggbench::test {
namespace {

// Of n values, the mean has a standard error of 1 / sqrt(n), and the spread of 1 / sqrt(2 n).
constexpr double kStandardErrors = 4;
// What the method itself adds, where sigma is about 16 photons or more. Sigma grows with the
// measured I, which lowers the mean by about 1 / (2 sigma); a mask misses about a thousandth of I;
// and rejecting Poisson's upper tail lowers the background by less than either.
constexpr double kBiasOfMean = 0.05;
// For a weak reflection, |I| exceeds I by 0.8 sigma on average, and so does the variance.
constexpr double kBiasOfSpread = 0.03;

class Moments {
 public:
  void add(double z) {
    ++count_;
    sum_ += z;
    squares_ += z * z;
  }

  void expect_standard_normal(const std::string& name) const {
    SCOPED_TRACE(name);
    ASSERT_GE(count_, 1500);
    const double mean = sum_ / count_;
    const double spread = std::sqrt(squares_ / count_ - mean * mean);
    testing::Test::RecordProperty(
        name, fmt::format("n {}, mean {:.3f}, spread {:.3f}", count_, mean, spread));
    EXPECT_NEAR(mean, 0, kBiasOfMean + kStandardErrors / std::sqrt(count_));
    EXPECT_NEAR(spread, 1, kBiasOfSpread + kStandardErrors / std::sqrt(2 * count_));
  }

 private:
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

// The weak reflections test the background's part of the variance: without the factor 1 + M / Nb,
// their spread would be 1.2. The strong ones test the signal's.
void expect_honest_variances(const std::string& keys, const std::string& lattice_keys = {}) {
  const Workspace space;
  space.write("noisy.toml", "kernel = 'integration'\nbackground = 5\n" + keys +
                                "\n[detector]\nsize = [640, 640]"
                                "\n[lattices]\nspacing = 20\nfalloff = 6\n" +
                                lattice_keys);
  const Case source = read_case(space.path("noisy.toml"));
  const std::vector<bb_reflection> rows = reference_reflections(source);
  const std::vector<double> truths = true_intensities(source);
  ASSERT_EQ(rows.size(), truths.size());
  Moments all;
  Moments weak;
  Moments strong;
  for (std::size_t n = 0; n < rows.size(); ++n) {
    if (static_cast<int>(rows[n].status) != BB_SUMMED) continue;
    const double z = (rows[n].intensity - truths[n]) / std::sqrt(rows[n].variance);
    all.add(z);
    (truths[n] < rows[n].background / 2 ? weak : strong).add(z);
  }
  all.expect_standard_normal("all");
  weak.expect_standard_normal("weak");
  strong.expect_standard_normal("strong");
}

TEST(Variances, DescribeTheErrorsOnStills) { expect_honest_variances("seed = 1\nframes = 8"); }

TEST(Variances, DescribeTheErrorsWithAGain) {
  expect_honest_variances("seed = 2\nframes = 8\ngain = 7.5");
}

TEST(Variances, DescribeTheErrorsInASweep) {
  expect_honest_variances("seed = 3\nframes = 36\nsweep = true",
                          "photons = 3000\nperiod = 8\nrocking_sigma = 0.5");
}

}  // namespace
}  // namespace braggbench::test
