// Frames that are small enough to work out by hand, on the reference and the ports.
#include <gmock/gmock.h>

#include "api/solving.hpp"
#include "tests/helpers/on_port.hpp"
#include "tests/helpers/problems.hpp"

namespace braggbench::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

constexpr int kWidth = 120;
constexpr int kHeight = 60;
constexpr std::int32_t kSaturated = 60000;

// Its background rises by one count in each row.
class Scene {
 public:
  explicit Scene(std::uint32_t frame_count = 1) : frame_count_(frame_count) {
    for (std::uint32_t n = 0; n < frame_count * kWidth * kHeight; ++n)
      pixels_.push_back(background_in(static_cast<int>(n / kWidth % kHeight)));
  }

  static int background_in(int row) { return 20 + row; }

  std::int32_t& at(int x, int y, int z = 0) { return pixels_.at((z * kHeight + y) * kWidth + x); }

  // A cross of five pixels, with 8,000 counts above the background.
  void add_spot(int x, int y, int z = 0) {
    at(x, y, z) += 4000;
    for (const int step : {-1, 1}) {
      at(x + step, y, z) += 1000;
      at(x, y + step, z) += 1000;
    }
  }

  void predict(int x, int y, std::uint32_t lattice = 0) {
    predictions_.push_back({x + 0.5, y + 0.5, frame_count_ / 2.0, 0, lattice, 0, frame_count_});
  }

  [[nodiscard]] Integration problem() const {
    const bb_frame_panel panel{{0, 0, 100}, {0.1, 0, 0}, {0, 0.1, 0}, 0,
                               kWidth,      kHeight,     0,           kSaturated};
    const FrameLayout layout{{panel}, frame_count_, frame_count_ > 1};
    return {{{layout, pixels_}}, predictions_, 2};
  }

 private:
  std::uint32_t frame_count_;
  std::vector<std::int32_t> pixels_;
  std::vector<bb_prediction> predictions_;
};

class SmallFrames : public OnPort {
 protected:
  static FoundSpots spots_of(const Scene& scene) {
    return find_spots(WorkingPort(GetParam(), "spot_finding", {}), scene.problem().spot_finding);
  }
  static std::vector<bb_reflection> table_of(const Scene& scene) {
    return integrate(WorkingPort(GetParam(), "integration", {}), scene.problem());
  }
};

TEST_P(SmallFrames, GiveASpotsCentroidAndDropALonePixel) {
  Scene scene;
  scene.add_spot(30, 20);
  scene.at(80, 40) = 5000;
  const FoundSpots found = spots_of(scene);
  const double counts = 8000 + 5 * Scene::background_in(20);
  EXPECT_THAT(found.spots, ElementsAre(FieldsAre(0, 30.5, 20.5 + 2 / counts, 0.5, 5, counts)));
  ASSERT_EQ(found.pixels.size(), 6);
  EXPECT_THAT(found.pixels.back(), FieldsAre(0, 40 * kWidth + 80, BB_NO_SPOT));
}

TEST_P(SmallFrames, GiveTheCountsAboveASlopingBackgroundWithAnOutlier) {
  Scene scene(3);
  for (int z = 0; z < 3; ++z) scene.add_spot(30, 20, z);
  scene.predict(30, 20);
  scene.at(30, 26, 2) += 60;
  const bb_reflection row = table_of(scene).at(0);
  // The mask is the pixels within 2 of the centre.
  EXPECT_EQ(row.status, BB_SUMMED);
  EXPECT_EQ(row.signal_pixels, 13);
  EXPECT_EQ(row.background_pixels, 64 + 64 + 63);
  EXPECT_NEAR(row.intensity, 3 * 8000, 1e-9);
  EXPECT_NEAR(row.background, 3 * 13 * Scene::background_in(20), 1e-9);
  EXPECT_NEAR(row.variance, 3 * 8000, 1e-9);  // this background has no noise
}

TEST_P(SmallFrames, GiveEachDiscardedReflectionItsReason) {
  Scene scene;
  for (const int x : {30, 60, 80}) scene.add_spot(x, 10);
  scene.at(60, 11) = -1;
  scene.at(82, 10) = kSaturated + 1;
  for (const auto& [x, y] : {std::pair{30, 10}, {0, 40}, {60, 10}, {80, 10}, {60, 40}, {60, 40}})
    scene.predict(x, y);
  scene.predict(100, 40, 1);
  std::vector<double> statuses;
  for (const bb_reflection& row : table_of(scene)) statuses.push_back(row.status);
  EXPECT_THAT(statuses, ElementsAre(BB_SUMMED, BB_EDGE, BB_GAP, BB_OVERLOAD, BB_OVERLAP, BB_OVERLAP,
                                    BB_NO_REFERENCE));
}

INSTANTIATE_TEST_SUITE_P(Ports, SmallFrames, testing::Values("reference", "openmp:tuned"),
                         port_label);

TEST(JudgeOfFrames, FailsAListWithAPixelMissingOrMoved) {
  Scene scene;
  scene.add_spot(30, 20);
  const Integration problem = scene.problem();
  FoundSpots found = find_spots(WorkingPort("reference", "spot_finding", {}), problem.spot_finding);
  const auto verdict = [&] {
    return Judge(*problem_from(problem.spot_finding),
                 {})({{{{ElementType::uint32, 3 * found.pixels.size()}, found.pixels.data()},
                       {{ElementType::float64, 6 * found.spots.size()}, found.spots.data()}}});
  };
  EXPECT_EQ(verdict().status, Status::pass);
  ++found.pixels.back().element;
  EXPECT_THAT(verdict().reason, HasSubstr("element of strong pixel 4"));
  found.pixels.pop_back();
  EXPECT_THAT(verdict().reason, HasSubstr("output 0 has 12 elements, not 15"));
}

TEST(JudgeOfFrames, FailsAnyMemberOfAReflectionThatIsSlightlyOff) {
  Scene scene;
  scene.add_spot(30, 20);
  scene.predict(30, 20);
  const SharedProblem problem = problem_from(scene.problem());
  const std::vector<double> row = solve(WorkingPort("reference", "integration", {}), *problem);
  Judge judge(*problem, {});
  EXPECT_EQ(judge(as_candidate(row)).status, Status::pass);
  for (std::size_t member = 0; member < row.size(); ++member) {
    std::vector<double> wrong = row;
    wrong[member] += 1e-8;
    EXPECT_EQ(judge(as_candidate(wrong)).status, Status::fail) << member;
  }
}

}  // namespace
}  // namespace braggbench::test
