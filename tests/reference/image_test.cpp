// Answers known from the textbook, which is what establishes the reference, and its error bounds.
#include <cmath>
#include <complex>
#include <functional>
#include <numbers>

#include <Eigen/Geometry>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "reference/background.hpp"
#include "reference/simulation.hpp"
#include "tests/helpers/problems.hpp"

namespace braggbench::test {
namespace {

using reference::Estimate;
using reference::kFp64;
using reference::Vector3d;

constexpr double kPixelM = 1e-4;
constexpr double kDistanceM = 0.1;
// r_e^2 x fluence x solid angle: the photons that one electron scatters forwards into the pixel.
constexpr double kThomsonPhotons = 7.94079248018965e-30 * 1e24 * 1e-6;
constexpr double kFewRoundings = 1e-14;

// The beam runs along x, and its electric vector along z. This is where the cube's (-2, 6, 0) goes.
const Vector3d kReflection(0.8, 0.6, 0);
const std::string kCube = "-cell 10 10 10 90 90 90 -lambda 1 -fluence 1e24 -oversample 1 ";

// Leaves one pixel, which faces the sample.
void aim(Detector& detector, const Vector3d& direction) {
  const Vector3d fast = direction.unitOrthogonal();
  const Vector3d slow = direction.cross(fast);
  bb_panel& panel = detector.panels.at(0);
  Vector3d::Map(panel.origin_m) = kDistanceM * direction - kPixelM / 2 * (fast + slow);
  Vector3d::Map(panel.fast) = fast;
  Vector3d::Map(panel.slow) = slow;
  Vector3d::Map(panel.normal) = direction;
  panel.pixel_size_m = kPixelM;
  panel.fast_count = panel.slow_count = 1;
}

// In units of kThomsonPhotons.
Estimate spots_towards(const Vector3d& direction, const std::string& flags,
                       const reference::Rounding& rounding = kFp64) {
  Simulation simulation = simulation_from(kCube + flags);
  aim(simulation.detector, direction);
  const auto view = simulation.view();
  return (1 / kThomsonPhotons) * reference::Simulation(view, rounding)(0);
}

// In the same units, for each molecule. The pixel is at sin(theta) / lambda = sqrt(0.1).
double background_of(const ScatteringCurve& curve, const std::string& flags = "-nopolar") {
  constexpr double kMolecules = 3e15;
  Background background = *exposure_from(kCube + "-default_F 1 " + flags, "water:1").background;
  aim(background.detector, kReflection);
  background.scatterers = {{curve, kMolecules}};
  const auto view = background.view();
  return reference::Background(view, kFp64)(0).value / (kThomsonPhotons * kMolecules);
}

// F^2 at an index, for a crystal of one cell whose table holds `amplitude` from -4 to 5.
Estimate table_intensity(const std::function<double(const Vector3d&)>& amplitude, bool tricubic,
                         const Vector3d& index) {
  StructureFactors table{{-4, -4, -4}, {10, 10, 10}, {}};
  for (int h = -4; h <= 5; ++h) {
    for (int k = -4; k <= 5; ++k) {
      for (int l = -4; l <= 5; ++l) table.amplitudes.push_back(amplitude(Vector3d(h, k, l)));
    }
  }
  bb_crystal crystal = simulation_from(kCube + "-default_F 7").crystal.settings;
  crystal.tricubic = tricubic ? 1 : 0;
  return reference::intensity(crystal, table.view(), {index, Vector3d::Constant(1e-15)}, kFp64);
}

double cubic(const Vector3d& at) {
  return 90 + std::pow(at.x(), 3) - 2 * at.x() * at.y() * at.y() + std::pow(at.y() * at.z(), 3) / 7;
}

bool admits(const Estimate& estimate, double value) {
  return estimate.low <= value && value <= estimate.high;
}

TEST(Spots, OneElectronGivesThomsonScattering) {
  for (const double two_theta_rad : {0.0, 0.3, 1.2, 2.5}) {
    const double cosine = std::cos(two_theta_rad);
    const double sine = std::sin(two_theta_rad);
    EXPECT_NEAR(spots_towards({cosine, 0.6 * sine, 0.8 * sine}, "-default_F 1").value,
                (1 + cosine * cosine) / 2, kFewRoundings);
  }
}

TEST(Spots, APolarisedBeamScattersLessTowardsItsElectricVector) {
  EXPECT_NEAR(spots_towards({0.8, 0.6, 0}, "-default_F 1 -polar 1").value, 1, kFewRoundings);
  EXPECT_NEAR(spots_towards({0.8, 0, 0.6}, "-default_F 1 -polar 1").value, 0.64, kFewRoundings);
  EXPECT_NEAR(spots_towards({0, 0, 1}, "-default_F 1 -polar 1").value, 0, kFewRoundings);
}

TEST(Spots, APeakIsNSquaredFSquared) {
  const auto peak_over_n2_f2 = [](const std::string& shape) {
    return spots_towards(kReflection, "-default_F 30 -Na 5 -Nb 6 -Nc 7 -nopolar " + shape).value /
           std::pow(5 * 6 * 7 * 30, 2);
  };
  EXPECT_NEAR(peak_over_n2_f2("-square_xtal"), 1, kFewRoundings);
  EXPECT_NEAR(peak_over_n2_f2("-gauss_xtal"), 1, kFewRoundings);
  EXPECT_NEAR(peak_over_n2_f2("-tophat_spots"), 1, kFewRoundings);
  // A sphere fills pi / 6 of its box.
  EXPECT_NEAR(peak_over_n2_f2("-round_xtal"), std::numbers::pi / 6, kFewRoundings);
}

TEST(Spots, ABoxCrystalIsTheSumOfItsCellsWaves) {
  const Vector3d direction = Vector3d(0.9, 0.31, -0.17).normalized();
  const Vector3d index = 10 * (direction - Vector3d::UnitX());
  std::complex<double> wave;
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b < 4; ++b) {
      for (int c = 0; c < 5; ++c) {
        wave += std::polar(1.0, 2 * std::numbers::pi * index.dot(Vector3d(a, b, c)));
      }
    }
  }
  EXPECT_NEAR(spots_towards(direction, "-default_F 1 -Na 3 -Nb 4 -Nc 5 -nopolar").value,
              std::norm(wave), 1e-11);
}

TEST(Spots, AreLinearInFluence) {
  const std::string crystal = "-default_F 30 -N 4 -misset 3 4 5 -mosaic 1 -dispersion 2 -water 1 ";
  EXPECT_NEAR(spots_towards(kReflection, crystal + "-fluence 7e24").value /
                  spots_towards(kReflection, crystal).value,
              7, 7 * kFewRoundings);
}

TEST(Spots, StepsShareTheFluence) {
  EXPECT_NEAR(spots_towards(kReflection,
                            "-default_F 1 -nopolar -osc 3 -phisteps 4 -mosaic 1 -mosaic_domains 3 "
                            "-dispersion 2 -dispsteps 5")
                  .value,
              1, kFewRoundings);
}

TEST(Sensor, LayersSumToTheFractionAbsorbed) {
  for (const int layers : {1, 2, 7}) {
    Simulation simulation =
        simulation_from(kCube + "-default_F 1 -detector_thick 450 -detector_abs 300 -thicksteps " +
                        std::to_string(layers));
    aim(simulation.detector, kReflection);
    const bb_detector detector = simulation.detector.view();
    double absorbed = 0;
    for (const reference::SamplePoint& point : reference::sample_points(detector)) {
      absorbed += trace(detector, reference::locate(detector, 0), point, kFp64).absorbed.value;
    }
    EXPECT_NEAR(absorbed, 1 - std::exp(-450.0 / 300), kFewRoundings) << layers << " layers";
  }
}

TEST(StructureFactor, TricubicReproducesACubic) {
  for (const Vector3d& index : {Vector3d(0.3, -1.7, 2.9), Vector3d(-2, 3, 0.5)}) {
    EXPECT_NEAR(std::sqrt(table_intensity(cubic, true, index).value) / cubic(index), 1, 1e-13);
  }
}

TEST(StructureFactor, IsTheNearestNearTheTablesEdgeAndTheDefaultBeyond) {
  EXPECT_DOUBLE_EQ(table_intensity(cubic, true, {3.2, 0.9, 1.1}).value,
                   std::pow(cubic({3, 1, 1}), 2));
  EXPECT_DOUBLE_EQ(table_intensity(cubic, true, {5.6, 0.9, 1.1}).value, 7 * 7);
}

TEST(Bounds, AdmitEitherNodeOnlyAtATie) {
  const auto ramp = [](const Vector3d& at) { return 10 + at.x(); };
  const Estimate tied = table_intensity(ramp, false, {0.5, 0.1, 0.2});
  EXPECT_TRUE(admits(tied, 100));
  EXPECT_TRUE(admits(tied, 121));
  EXPECT_FALSE(admits(tied, 121 * (1 + 1e-12)));
  EXPECT_FALSE(admits(table_intensity(ramp, false, {0.5 - 1e-12, 0.1, 0.2}), 100.01));
  EXPECT_FALSE(admits(table_intensity(ramp, false, {0.5 + 1e-12, 0.1, 0.2}), 120.99));
}

TEST(Bounds, AdmitEitherSideOnlyOnTheResolutionCut) {
  const auto with_dmin = [](double dmin_A) {
    return spots_towards(kReflection, fmt::format("-default_F 1 -nopolar -dmin {}", dmin_A));
  };
  const double spacing_A = 10 / std::sqrt(40.0);
  EXPECT_TRUE(admits(with_dmin(spacing_A), 0));
  EXPECT_TRUE(admits(with_dmin(spacing_A), 1));
  EXPECT_FALSE(admits(with_dmin(spacing_A * (1 - 1e-12)), 0));
  EXPECT_EQ(with_dmin(spacing_A * (1 + 1e-12)).high, 0);
}

TEST(Bounds, AdmitEitherSideOnlyOnATophatsEdge) {
  // Only k is off its node here, by 0.2, so rho^2 is 0.04 fudge.
  const auto with_fudge = [](double fudge) {
    return spots_towards(
        kReflection,
        fmt::format("-cell 10 12 10 90 90 90 -default_F 1 -nopolar -tophat_spots -fudge {}",
                    fudge));
  };
  const double edge = 0.3969 / 0.04;
  EXPECT_TRUE(admits(with_fudge(edge), 0));
  EXPECT_TRUE(admits(with_fudge(edge), 1));
  EXPECT_FALSE(admits(with_fudge(edge * (1 - 1e-10)), 0));
  EXPECT_EQ(with_fudge(edge * (1 + 1e-10)).high, 0);
}

TEST(Bounds, AreAsTightAsTheirClassEvenOnAFringe) {
  const auto relative_width = [](const reference::Rounding& rounding) {
    const Estimate fringe =
        spots_towards(Vector3d(0.9, 0.31, -0.17).normalized(), "-default_F 1 -N 9", rounding);
    return (fringe.high - fringe.low) / fringe.value;
  };
  EXPECT_LT(relative_width(kFp64), 1e-10);
  EXPECT_LT(relative_width(reference::kMixed), 1e-4);
  EXPECT_GT(relative_width(reference::kFp32), relative_width(reference::kMixed));
}

TEST(Background, OfAFlatCurveIsThomsonScatteringByEachMolecule) {
  const ScatteringCurve flat{{0, 0.1, 0.25, 0.4, 0.9}, {3, 3, 3, 3, 3}};
  EXPECT_NEAR(background_of(flat), 9, 9 * kFewRoundings);
  EXPECT_NEAR(background_of(flat, ""), 9 * (1 + 0.64) / 2, 9 * kFewRoundings);
}

TEST(Background, ReproducesACubicBetweenIrregularNodes) {
  const auto amplitude = [](double x) { return 2 + x - 5 * x * x + 11 * x * x * x; };
  ScatteringCurve curve{{0, 0.07, 0.3, 0.45, 0.5, 2}, {}};
  for (const double node : curve.nodes_per_A) curve.amplitudes.push_back(amplitude(node));
  EXPECT_NEAR(background_of(curve), std::pow(amplitude(std::sqrt(0.1)), 2), 1e-13);
}

TEST(Background, ContinuesInAStraightLineAndKeepsTheSignOfF) {
  const double beyond = 1 - 10 * (std::sqrt(0.1) - 0.2);
  ASSERT_LT(beyond, 0);
  EXPECT_NEAR(background_of({{0, 0.1, 0.2}, {9, 2, 1}}), -beyond * beyond, 1e-13);
}

}  // namespace
}  // namespace braggbench::test
