// Prediction looks only near the Ewald sphere. These tests look everywhere.
#include "datasets/prediction.hpp"

#include <numbers>
#include <set>

#include <gmock/gmock.h>

#include "datasets/hall_symbol.hpp"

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

TEST(Prediction, ASweepHasEveryCrossingOfTheSphere) {
  const Experiment experiment = sweep(40, 0.05);
  const Vector3d s0 = experiment.beam.s0_per_A;
  const Matrix3d start = turn_about(experiment.scan->axis, 170 * kDegree);
  const Matrix3d end = turn_about(experiment.scan->axis, 172 * kDegree);
  std::map<Miller, int> balance;  // entries less exits
  for_every_index(experiment, [&](const Miller& index, const Vector3d& r) {
    if (r.norm() > 1 / kDminA) return;
    balance[index] = int{(s0 + end * r).norm() < 1} - int{(s0 + start * r).norm() < 1};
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
  EXPECT_THAT(balance, testing::Each(testing::Pair(testing::_, 0)));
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
