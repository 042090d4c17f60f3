// The reciprocal map and its transform against answers worked by hand, and the typed grids.
#include <numbers>

#include <gmock/gmock.h>

#include "api/solving.hpp"
#include "experiment/dials/map_geometry.hpp"
#include "model/fft.hpp"
#include "tests/helpers/on_port.hpp"
#include "tests/helpers/problems.hpp"
#include "validate/cases.hpp"

namespace braggbench::test {
namespace {

// A row of pixels whose centres are at x = -30, 0, 30, ... mm and z = 40 mm, so the outer two of
// three have u = (-+0.6, 0, 0.8). The wavelength is 1 angstrom, and the cell 5 x 6 x 10.
ReciprocalMap row_of_pixels(std::vector<std::int32_t> pixels, GridShape shape) {
  const auto count = static_cast<std::uint32_t>(pixels.size());
  const bb_frame_panel panel{{-45, -0.5, 40}, {30, 0, 0}, {0, 1, 0}, 0, count, 1, -10, 100};
  const bb_pose pose = pose_of(Vector3d(5, 6, 10).asDiagonal(), Vector3d::UnitZ());
  return {{{{panel}}, std::move(pixels)}, {{bb_sensor{}}, {pose}, shape}};
}

auto is_voxel(double counts, double hits) {
  return testing::AllOf(testing::Field(&bb_voxel::counts, counts),
                        testing::Field(&bb_voxel::hits, hits));
}

class MapOnPort : public OnPort {
 protected:
  static MappedFrames map_of(const ReciprocalMap& map) {
    return map_frames(WorkingPort(GetParam(), "reciprocal_map", {}), map);
  }
};

TEST_P(MapOnPort, PutsPixelsAtTheirIndices) {
  const MappedFrames mapped = map_of(row_of_pixels({7, 11, -3}, {{14, 3, 9}, 2}));
  EXPECT_THAT(mapped.map.at({-3, 0, -2}), is_voxel(7, 1));
  EXPECT_THAT(mapped.map.at({0, 0, 0}), is_voxel(11, 1));
  EXPECT_THAT(mapped.map.at({3, 0, -2}), is_voxel(-3, 1));
  EXPECT_THAT(mapped.map.at({3.2, 0.2, -2.2}), is_voxel(-3, 1));
  EXPECT_THAT(mapped.map.at({3, 0, 2}), is_voxel(0, 0));
  EXPECT_THAT(mapped.map.at({7, 0, 0}), is_voxel(0, 0));  // not the origin again
}

TEST_P(MapOnPort, KeepsTheLowerFaceOfTheGridAndNotTheUpper) {
  const MappedFrames mapped = map_of(row_of_pixels({7, 11, 13}, {{6, 2, 4}, 1}));
  EXPECT_THAT(mapped.map.at({-3, 0, -2}), is_voxel(7, 1));
  EXPECT_NEAR(mapped.transform.at({0, 0, 0}).real(), 7 + 11, 1e-12);
}

TEST_P(MapOnPort, AveragesTheValidPixelsOfAllFrames) {
  ReciprocalMap data = row_of_pixels({100, 101, -11}, {{8, 2, 8}, 1});
  data.frames.pixels.insert(data.frames.pixels.end(), {-10, BB_MASKED_PIXEL, 0});
  data.frames.layout.frame_count = 2;
  data.geometry.poses.push_back(data.geometry.poses[0]);
  const MappedFrames mapped = map_of(data);
  EXPECT_THAT(mapped.map.at({-3, 0, -2}), is_voxel(90, 2));
  EXPECT_THAT(mapped.map.at({0, 0, 0}), is_voxel(0, 0));
  EXPECT_THAT(mapped.map.at({3, 0, -2}), is_voxel(0, 1));
  EXPECT_NEAR(mapped.transform.at({0, 0, 0}).real(), 45, 1e-12);
}

// T = 5 mm and mu T = 1, so L = 5 (1 - 2/e) = 1.321 mm, and x = 30 - 0.6 L = 29.207 mm. Then
// u = (0.58971, 0, 0.80762), and 16 h = (47.18, 0, -30.78).
TEST_P(MapOnPort, TakesOffTheParallax) {
  ReciprocalMap data = row_of_pixels({7, 11, 13}, {{128, 2, 80}, 16});
  data.geometry.sensors = {{4, 0.2}};
  EXPECT_THAT(map_of(data).map.at({47 / 16.0, 0, -31 / 16.0}), is_voxel(13, 1));
}

TEST_P(MapOnPort, TransformsTwoVoxelsIntoTwoWavesAtEveryPosition) {
  for (const std::uint32_t last_size : {9U, 10U}) {
    const PattersonGrid transform =
        map_of(row_of_pixels({7, 11}, {{13, 3, last_size}, 2})).transform;
    for (const double x : transform.axis(0).coordinates()) {
      for (const double z : transform.axis(2).coordinates()) {
        const auto expected = 11.0 + std::polar(7.0, -2 * std::numbers::pi * (-3 * x - 2 * z));
        EXPECT_LT(std::abs(transform.at({x, 2 / 3.0, z}) - expected), 1e-12) << x << ' ' << z;
        EXPECT_EQ(transform.at({x + 2, 0, z - 4}), transform.at({x, 0, z}));
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Ports, MapOnPort,
                         testing::Values("reference", "openmp:baseline", "openmp:tuned",
                                         "kokkos-serial", "cuda", "hip", "kokkos-cuda"),
                         port_label);

template <class Grid, class Coordinate>
concept TakesCoordinate = requires(const Grid& grid, Coordinate point) {
  grid.at(point);
};
static_assert(TakesCoordinate<ReciprocalGrid, Hkl> && TakesCoordinate<PattersonGrid, CellPosition>);
static_assert(!TakesCoordinate<ReciprocalGrid, CellPosition> &&
              !TakesCoordinate<PattersonGrid, Hkl>);

// The verdict on moving a hit from voxel (0, 0, 2) to (0, 0, 3) or back, and then on moving 21.
std::pair<Status, Status> verdicts_on_moved_hits(const std::string& case_name) {
  const BuiltCase built = build_case(find_case(case_name));
  const std::vector<double> right =
      solve(WorkingPort("reference", "reciprocal_map", {}), *built.problem);
  const auto verdict_on = [&](double moved) {
    std::vector<double> values = right;
    values.at(2 * 2 + 1) -= moved;
    values.at(2 * 3 + 1) += moved;
    return Judge(*built.problem, {})(as_candidate(values)).status;
  };
  const bool may_move = verdict_on(1) == Status::pass || verdict_on(-1) == Status::pass;
  return {may_move ? Status::pass : Status::fail, verdict_on(21)};
}

TEST(MapVerdicts, LetOnlyThePixelsOnABoundaryChangeSides) {
  EXPECT_EQ(verdicts_on_moved_hits("map-on-boundaries"), std::pair(Status::pass, Status::fail));
  EXPECT_EQ(verdicts_on_moved_hits("map-near-boundaries"), std::pair(Status::fail, Status::fail));
}

TEST(MapVerdicts, SeeOnePartIn1e9OfOnePointOfATransform) {
  const BuiltCase built = build_case(find_case("fft-odd"));
  std::vector<double> values = solve(WorkingPort("openmp", "fft", {}), *built.problem);
  Judge judge(*built.problem, {});
  EXPECT_EQ(judge(as_candidate(values)).status, Status::pass);
  values.back() *= 1 + 1e-9;
  EXPECT_THAT(judge(as_candidate(values)).reason, testing::HasSubstr("Im P(14, 8, 10)"));
}

TEST(MapRules, RefuseWhatAPortIsPromisedNotToMeet) {
  const auto expect_refusal = [](void (*change)(ReciprocalMap&), const char* cause) {
    ReciprocalMap data = row_of_pixels({1, 2, 3}, {{4, 4, 4}, 1});
    EXPECT_NO_THROW(problem_from(data)->require_valid());
    change(data);
    EXPECT_THAT([&] { problem_from(data)->require_valid(); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)));
  };
  expect_refusal([](auto& bad) { bad.geometry.poses.clear(); }, "a pose for each frame");
  expect_refusal([](auto& bad) { bad.geometry.shape.size[1] = 1; }, "from 2 to 2048");
  expect_refusal([](auto& bad) { bad.geometry.shape.size.fill(2048); }, "voxels in the grid");
  expect_refusal([](auto& bad) { bad.frames.layout.panels[0].origin_mm[2] = 0; },
                 "hold the sample");
  expect_refusal([](auto& bad) { bad.geometry.poses[0].cell_A[0][0] = 1e9; }, "an index");
  EXPECT_THROW(problem_from(Fft{std::vector<bb_voxel>(7), {2, 2, 2}})->require_valid(), InputError);
}

}  // namespace
}  // namespace braggbench::test
