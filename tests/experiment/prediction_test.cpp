// Prediction looks only near the Ewald sphere. These tests look everywhere.
#include "experiment/dials/prediction.hpp"

#include <numbers>
#include <set>

#include <gmock/gmock.h>

#include "experiment/structure/hall_symbol.hpp"

namespace braggbench::expt {
namespace {

constexpr double kDegree = std::numbers::pi / 180;
constexpr int kMostIndex = 32;

// A triclinic crystal, with a square panel that reaches 2 theta = 55 degrees in its corners.
Experiment still() {
  Panel panel;
  panel.origin_mm = {-100, 100, -100};
  panel.fast = Vector3d::UnitX();
  panel.slow = -Vector3d::UnitY();
  panel.pixel_mm = {0.1, 0.2};
  panel.fast_count = 2000;
  panel.slow_count = 1000;
  Matrix3d cell_A;
  cell_A << 25, 3, -4, -6, 28, 5, 2, -9, 31;
  return {0,
          {-Vector3d::UnitZ(), Vector3d::UnitY(), 0.9},
          std::make_shared<Detector>(std::vector{panel}),
          {cell_A, "P 1", 0.5 * kDegree, 300},
          {},
          {{}}};
}

Experiment sweep(std::size_t frame_count, double step_deg) {
  Experiment experiment = still();
  experiment.scan = {Vector3d(3, 1, 0.2).normalized(), 170 * kDegree, step_deg * kDegree, 1, 1e-3};
  experiment.images.resize(frame_count);
  return experiment;
}

template <class Visit>
void for_every_index(const Experiment& experiment, Visit visit) {
  const Matrix3d reciprocal = experiment.crystal.direct_A.inverse();
  for (int h = -kMostIndex; h <= kMostIndex; ++h) {
    for (int k = -kMostIndex; k <= kMostIndex; ++k) {
      for (int l = -kMostIndex; l <= kMostIndex; ++l)
        visit(Miller{h, k, l}, Vector3d(reciprocal * Vector3d(h, k, l)));
    }
  }
}

// The panel takes every ray up to 2 theta = 45 degrees, which is d = 1.31.
constexpr double kDminA = 1.4;

TEST(Prediction, AStillHasEveryIndexThatItsMosaicBlocksAllow) {
  const Experiment experiment = still();
  std::set<Miller> expected;
  for_every_index(experiment, [&](const Miller& index, const Vector3d& r) {
    const double turn = std::asin(r.z() / r.norm()) - std::asin(r.norm() / 2);
    if (r.norm() < 1 / kDminA && std::abs(turn) < 1 / (300 * r.norm()) + 0.25 * kDegree)
      expected.insert(index);
  });
  std::vector<Miller> found;
  for (const Prediction& prediction : predict(experiment, kDminA))
    found.push_back(prediction.index);
  ASSERT_GT(expected.size(), 300U);
  EXPECT_THAT(found, testing::ElementsAreArray(expected));
}

// The sweep has 40 frames. `start` and `end` take the first reciprocal lattice to where it then is.
void expect_every_crossing(const Experiment& experiment, const Matrix3d& start, const Matrix3d& end,
                           const Vector3d& last_s0) {
  const Vector3d s0 = experiment.beam.s0_per_A;
  std::map<Miller, int> balance;  // entries less exits
  for_every_index(experiment, [&](const Miller& index, const Vector3d& r) {
    if (r.isZero() || r.norm() > 1 / kDminA) return;
    balance[index] = int{(last_s0 + end * r).norm() < 1} - int{(s0 + start * r).norm() < 1};
  });
  int crossings = 0;
  for (const Prediction& found : predict(experiment, kDminA)) {
    const Vector3d index = fractional_index(experiment, 0, found.hit.point_px, found.z);
    ASSERT_LT((index - Eigen::Vector3i(found.index.data()).cast<double>()).norm(), 1e-9);
    if (found.z < 0 || found.z >= 40) continue;
    balance.at(found.index) -= found.is_entering ? 1 : -1;
    ++crossings;
  }
  EXPECT_GT(crossings, 300);
  std::erase_if(balance, [](const auto& entry) { return entry.second == 0; });
  EXPECT_THAT(balance, testing::IsEmpty());
}

TEST(Prediction, ASweepHasEveryCrossingOfTheSphere) {
  const Experiment experiment = sweep(40, 0.05);
  expect_every_crossing(experiment, turn_about(experiment.scan->axis, 170 * kDegree),
                        turn_about(experiment.scan->axis, 172 * kDegree), experiment.beam.s0_per_A);
}

TEST(Prediction, ASweepFollowsItsCrystalBeamAndAxis) {
  Experiment experiment = sweep(40, 0.5);
  Scan& scan = *experiment.scan;
  Matrix3d slip;
  for (int point = 0; point <= 40; ++point) {
    const double t = std::pow(point / 40.0, 2);
    slip = turn_xyz(t * kDegree * Vector3d(1, -0.5, 0.7));
    scan.points.push_back({experiment.crystal.direct_A * slip.transpose(),
                           turn_about(Vector3d::UnitY(), 0.3 * t * kDegree) * -Vector3d::UnitZ(),
                           turn_about(Vector3d::UnitZ(), 0.2 * t * kDegree) * scan.axis});
  }
  expect_every_crossing(experiment, turn_about(scan.axis, 170 * kDegree),
                        turn_about(scan.points.back().axis, 190 * kDegree) * slip,
                        scan.points.back().s0_per_A);
}

TEST(Prediction, ScanPointsThatDoNotVaryChangeNothing) {
  const auto sorted = [](const Experiment& experiment) {
    std::vector<Prediction> found = predict(experiment, 3);
    std::erase_if(found, [](const Prediction& one) { return std::abs(one.zeta) < 0.01; });
    std::sort(found.begin(), found.end(), [](const Prediction& a, const Prediction& b) {
      return std::tie(a.index, a.z) < std::tie(b.index, b.z);
    });
    return found;
  };
  Experiment experiment = sweep(200, -2);
  const std::vector<Prediction> expected = sorted(experiment);
  experiment.scan->points.assign(
      201, {experiment.crystal.direct_A, experiment.beam.s0_per_A, experiment.scan->axis});
  const std::vector<Prediction> found = sorted(experiment);
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t n = 0; n < found.size(); ++n) {
    ASSERT_EQ(found[n].index, expected[n].index);
    ASSERT_NEAR(found[n].z, expected[n].z, 1e-7);
    ASSERT_LT((found[n].hit.point_px - expected[n].hit.point_px).norm(), 1e-6);
    ASSERT_NEAR(found[n].lorentz_polarisation, expected[n].lorentz_polarisation, 1e-8);
  }
}

TEST(Prediction, TheReachIsThatOfTheWidestPixelHoweverTheDetectorIsSwung) {
  Experiment experiment = still();
  const Panel facing = experiment.detector->panels().front();
  for (const double two_theta_deg : {0, 30, 70, 100, 130, 150, 180, -110}) {
    for (const double roll_deg : {0, 20, 90}) {
      const Matrix3d swing = turn_about(Vector3d::UnitX(), two_theta_deg * kDegree) *
                             turn_about(Vector3d::UnitZ(), roll_deg * kDegree);
      Panel panel = facing;
      panel.origin_mm = swing * (facing.origin_mm + Vector3d(15, 5, 0));
      panel.fast = swing * facing.fast;
      panel.slow = swing * facing.slow;
      experiment.detector = std::make_shared<Detector>(std::vector{panel});
      double reach = 0;
      for (int x = 0; x <= 2000; x += 10) {
        for (int y = 0; y <= 1000; y += 5)
          reach = std::max(reach, (panel.ray_to({x, y}) + Vector3d::UnitZ()).norm());
      }
      EXPECT_THAT(reach_per_A(experiment) - reach,
                  testing::AllOf(testing::Gt(-1e-12), testing::Lt(2e-5)))
          << two_theta_deg << " " << roll_deg;
    }
  }
}

TEST(Prediction, EachTurnOfALongSweepHasTheSameReflections) {
  std::array<std::size_t, 2> counts{};
  for (const Prediction& found : predict(sweep(720, -1), 4)) {
    if (found.z >= 0 && found.z < 720) ++counts.at(static_cast<int>(found.z) / 360);
  }
  EXPECT_GT(counts[0], 2000U);
  EXPECT_EQ(counts[0], counts[1]);
}

TEST(Prediction, TailsReachIntoAFinelySlicedSweepFromAfar) {
  int distant = 0;
  for (const Prediction& found : predict(sweep(10, 0.001), kDminA)) {
    if (found.z >= -30 && found.z < 40) continue;
    EXPECT_LT(found.first_frame, found.end_frame);
    ++distant;
  }
  EXPECT_GT(distant, 50);
}

TEST(Prediction, AbsencesFollowTheHallSymbol) {
  const auto is_absent = absence_rule(" P 61 2 (x,y,z+5/12)");
  EXPECT_TRUE(is_absent({0, 0, 5}));
  EXPECT_FALSE(is_absent({0, 0, 6}));
  EXPECT_FALSE(is_absent({1, 0, 5}));
  EXPECT_TRUE(absence_rule(" C 2y (x,y,-x+z)")({1, 1, 1}));  // I 1 2 1
}

}  // namespace
}  // namespace braggbench::expt
