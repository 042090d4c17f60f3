// Maps of measured frames, against the figures of an independent prototype in numpy, and their
// transforms against the defining sum.
#include <numbers>

#include <gmock/gmock.h>

#include "api/solving.hpp"
#include "datasets/draws.hpp"
#include "tests/conformance/on_port_with_data.hpp"
#include "validate/cases.hpp"

namespace braggbench::test {
namespace {

struct MapFigures {
  double pixels = 0;
  double counts = 0;
  std::size_t voxels_hit = 0;
  double mean_on_nodes = 0;
  double mean_off_nodes = 0;
  std::array<double, 3> translations{};  // Re P at a, b and c, over P(0)
};

using HitVoxels = std::vector<std::pair<Vector3d, bb_voxel>>;

HitVoxels hit_voxels(const ReciprocalGrid& map) {
  HitVoxels hit;
  const std::vector<double> ks = map.axis(1).coordinates();
  const std::vector<double> ls = map.axis(2).coordinates();
  for (const double h : map.axis(0).coordinates()) {
    for (const double k : ks) {
      for (const double l : ls) {
        if (const bb_voxel voxel = map.at({h, k, l}); voxel.hits > 0)
          hit.emplace_back(Vector3d(h, k, l), voxel);
      }
    }
  }
  return hit;
}

MapFigures figures_of(const HitVoxels& hit, const PattersonGrid& transform) {
  MapFigures figures{0, 0, hit.size()};
  double nodes = 0;
  for (const auto& [index, voxel] : hit) {
    figures.pixels += voxel.hits;
    figures.counts += voxel.counts;
    const bool is_node = (index.array() == index.array().round()).all();
    (is_node ? figures.mean_on_nodes : figures.mean_off_nodes) += mean_counts(voxel);
    nodes += is_node ? 1 : 0;
  }
  figures.mean_on_nodes /= nodes;
  figures.mean_off_nodes /= static_cast<double>(hit.size()) - nodes;
  const auto share_at = [&](CellPosition position) {
    return transform.at(position).real() / transform.at({}).real();
  };
  figures.translations = {share_at({1, 0, 0}), share_at({0, 1, 0}), share_at({0, 0, 1})};
  return figures;
}

void expect_direct_sums_at_sampled_points(const HitVoxels& hit, const PattersonGrid& transform) {
  random::Draws draws(1, 0);
  for (int sample = 0; sample < 16; ++sample) {
    Vector3d x;
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double> all = transform.axis(axis).coordinates();
      x[axis] = all[draws.integer(0, all.size() - 1)];
    }
    std::complex<double> sum;
    for (const auto& [index, voxel] : hit)
      sum += mean_counts(voxel) * std::polar(1.0, -2 * std::numbers::pi * index.dot(x));
    EXPECT_LT(std::abs(transform.at({x[0], x[1], x[2]}) - sum), 1e-13 * transform.at({}).real())
        << x.transpose();
  }
}

class MeasuredMap : public OnPortWithGoldenData {
 protected:
  // The prototype's real numbers have four digits.
  static void expect_figures(const std::string& case_name, const MapFigures& expected) {
    const BuiltCase built = build_case(find_case(case_name));
    const MappedFrames mapped = map_frames(WorkingPort(GetParam(), "reciprocal_map", {}),
                                           built.problem->as<ReciprocalMap>());
    const HitVoxels hit = hit_voxels(mapped.map);
    const MapFigures found = figures_of(hit, mapped.transform);
    EXPECT_EQ(found.pixels, expected.pixels);
    EXPECT_EQ(found.counts, expected.counts);
    EXPECT_EQ(found.voxels_hit, expected.voxels_hit);
    const auto rounded = [](const MapFigures& figures) {
      return fmt::format("{:.4g} {:.4g} {:.4g} {:.4g} {:.4g}", figures.mean_on_nodes,
                         figures.mean_off_nodes, figures.translations[0], figures.translations[1],
                         figures.translations[2]);
    };
    EXPECT_EQ(rounded(found), rounded(expected));
    expect_direct_sums_at_sampled_points(hit, mapped.transform);
  }
};

TEST_P(MeasuredMap, OfTheStillHasThePrototypesFigures) {
  expect_figures("thermolysin-map",
                 {348205, 5294392, 30236, 52.39, 14.20, {0.04830, 0.04780, 0.04278}});
}

TEST_P(MeasuredMap, OfTheSweepHasThePrototypesFigures) {
  expect_figures("lcysteine-map",
                 {34183395, 1058185, 7936, 0.1364, 0.02801, {0.06800, 0.05430, 0.04836}});
}

INSTANTIATE_TEST_SUITE_P(Ports, MeasuredMap,
                         testing::Values("openmp", "cuda", "hip", "kokkos-cuda"), port_label);

}  // namespace
}  // namespace braggbench::test
