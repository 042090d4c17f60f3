// The laws of a campaign's orientations and spectra. Each bound is five standard errors.
#include "campaign/pulses.hpp"

#include <cmath>

#include "experiment/nanobragg/amplitudes.hpp"
#include "reference/crystal.hpp"
#include "tests/campaign/small_campaign.hpp"

namespace braggbench::test {
namespace {

constexpr std::uint32_t kPulses = 20000;

SerialExperiment experiment_from(const std::string& text) {
  const Workspace workspace;
  workspace.write("case.toml", text);
  InputContext context;
  return {read_case(workspace.path("case.toml")), context};
}

Matrix3d cell_of(const bb_simulation& problem) {
  return reference::as_matrix(&problem.crystal->cell_A[0][0]);
}

// Each element of a uniform rotation is uniform in [-1, 1]. Uniform Euler angles fail this.
TEST(Pulses, OrientationsAreUniformRotations) {
  const SerialExperiment experiment = experiment_from(kSmallCase);
  const Matrix3d inverse = cell_of(experiment.spots.view()).inverse();
  Eigen::Array33d mean = Eigen::Array33d::Zero();
  Eigen::Array33d mean_square = Eigen::Array33d::Zero();
  for (std::uint32_t image = 0; image < kPulses; ++image) {
    const Matrix3d turn = inverse * cell_of(Pulse(experiment, {1, image}).spots());
    ASSERT_TRUE(turn.isUnitary(1e-12) && turn.determinant() > 0);
    mean += turn.array() / kPulses;
    mean_square += turn.array().square() / kPulses;
  }
  EXPECT_LT(mean.abs().maxCoeff(), 5 * std::sqrt(1.0 / 3 / kPulses));
  EXPECT_LT((mean_square - 1.0 / 3).abs().maxCoeff(), 5 * std::sqrt(4.0 / 45 / kPulses));
}

TEST(Pulses, GeneratedAmplitudesCoverEveryOrientation) {
  const SerialExperiment experiment = experiment_from(kSmallCase);
  Simulation turned = experiment.spots;
  const StructureFactors& table = turned.crystal.tables.at(3);
  for (std::uint32_t image = 0; image < 50; ++image) {
    store_rows(cell_of(Pulse(experiment, {1, image}).spots()), turned.crystal.settings.cell_A);
    const Eigen::AlignedBox3d seen = indices_seen(turned);
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_GT(seen.min()[axis], table.first[axis] + 2);
      EXPECT_LT(seen.max()[axis], table.first[axis] + table.count[axis] - 3);
    }
  }
}

// The logarithm of an exponential variate has the variance pi^2 / 6. Of two sources at E +- d, with
// k = 4 ln 2 / bandwidth^2, the envelope adds 4 k d (E0 - E) to the logarithm of the weights'
// ratio.
TEST(Pulses, SpectraAreSpikyUnderAJitteringEnvelopeAndKeepTheirFlux) {
  const SerialExperiment experiment = experiment_from(R"(
flags = '-cell 9 9 9 90 90 90 -default_F 5 -energy 9990 -detpixels 2'
sources = [{direction = [1, 0, 0], wavelength_A = 1.2386034}, # 10,010 eV
           {direction = [1, 0, 0], wavelength_A = 1.2410831}] #  9,990 eV
pulses = {bandwidth_eV = 20, jitter_eV = 6})");
  double mean = 0;
  double mean_square = 0;
  for (std::uint32_t image = 0; image < kPulses; ++image) {
    const Pulse pulse(experiment, {1, image});
    const bb_source* sources = pulse.spots().beam->sources;
    ASSERT_NEAR(sources[0].weight + sources[1].weight, 1, 1e-15);
    const double ratio = std::log(sources[0].weight / sources[1].weight);
    mean += ratio / kPulses;
    mean_square += ratio * ratio / kPulses;
  }
  const double slope_per_eV = 4 * (4 * std::log(2) / 400) * 10;
  const double variance = M_PI * M_PI / 3 + std::pow(slope_per_eV * 6, 2);
  EXPECT_NEAR(mean, slope_per_eV * -10, 5 * std::sqrt(variance / kPulses));
  EXPECT_NEAR(mean_square - mean * mean, variance, 5 * variance * std::sqrt(2.4 / kPulses));
}

}  // namespace
}  // namespace braggbench::test
