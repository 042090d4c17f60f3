// Models that vary, distort or leave images out, in `integrate` and `map`. Most tests describe the
// drawn frames in a roundabout way, and expect what the plain description gives.
#include <numeric>

#include <gmock/gmock.h>

#include "experiment/nanobragg/flags.hpp"
#include "formats/hdf5/hdf5_fields.hpp"
#include "tests/app/drawn_experiment.hpp"
#include "tests/fuzz/pickles.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class ExperimentModels : public DrawnExperiment {
 protected:
  void SetUp() override { draw_sweep(); }

  // Those centred within the sweep, clear of the panel's edges.
  [[nodiscard]] NamedRows inner_rows(const std::string& options = "") const {
    NamedRows rows = table(options);
    std::erase_if(rows, [](const NamedRow& row) {
      return row["z"] < 0 || row["z"] > kFrames || std::abs(row["x"] - 100) > 90 ||
             std::abs(row["y"] - 80) > 70;
    });
    return rows;
  }

  static void expect_columns(const NamedRows& found, const NamedRows& expected,
                             const Words& columns) {
    ASSERT_EQ(found.size(), expected.size());
    ASSERT_GT(found.size(), 20U);
    for (std::size_t n = 0; n < found.size(); ++n) {
      for (const std::string& column : columns)
        ASSERT_NEAR(found[n][column], expected[n][column], 1e-3) << column;
    }
  }

  [[nodiscard]] std::vector<double> mapped(const std::string& field) const {
    workspace.write("a.expt", list.dump());
    const Outcome outcome = workspace.run("map a.expt --out m.h5 --grid 64,64,64 --port openmp");
    EXPECT_EQ(outcome.status, 0) << outcome;
    const hdf5::FieldReader file(hdf5::open_file(workspace.path("m.h5")));
    return file.any_numbers("entry/reciprocal_map/" + field).values;
  }

  // A pixel on the very border of a voxel may change sides.
  void expect_map(const std::vector<double>& counts) const {
    const std::vector<double> found = mapped("counts");
    ASSERT_EQ(found.size(), counts.size());
    const double moved =
        std::transform_reduce(found.begin(), found.end(), counts.begin(), 0.0, std::plus(),
                              [](double a, double b) { return std::abs(a - b); });
    EXPECT_LT(moved, 1e-3 * std::reduce(counts.begin(), counts.end()));
  }

  void expect_refused(const std::string& cause, const std::string& options = "") const {
    const Outcome outcome = run(options);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }

  [[nodiscard]] Outcome validate(const std::string& keys) const {
    workspace.write("a.expt", list.dump());
    workspace.write("own.toml", "expt = 'a.expt'\n" + keys);
    return workspace.run("validate --case own.toml --port openmp");
  }

  static json flat(const Matrix3d& matrix) {
    const Matrix3d transposed = matrix.transpose();
    return std::vector<double>(transposed.data(), transposed.data() + 9);
  }
};

TEST_F(ExperimentModels, ScanPointsAreFollowed) {
  const NamedRows expected = inner_rows("--spots s.tsv");
  const NamedRows spots = read_named_rows(workspace.path("s.tsv"));
  const std::vector<double> counts = mapped("counts");
  // The scan turns too slowly, and the crystal and the goniometer make up for it.
  list["scan"][0] = {{"image_range", {1, kFrames}}, {"oscillation", {20, 0.4}}};
  list["beam"][0]["direction"] = {0.1, 0, 1};
  list["crystal"][0] = crystal_of(cell_A(1));
  for (int point = 0; point <= kFrames; ++point) {
    const Matrix3d half = turn_about(Vector3d::UnitX(), 0.05 * point / kDegreesPerRadian);
    list["crystal"][0]["A_at_scan_points"].push_back(flat(half * cell_A(0).inverse()));
    list["goniometer"][0]["setting_rotation_at_scan_points"].push_back(flat(half));
    list["beam"][0]["s0_at_scan_points"].push_back({0, 0, -1});
  }
  expect_columns(inner_rows("--spots s.tsv"), expected,
                 {"h", "k", "l", "x", "y", "z", "lp", "qe", "d", "zeta", "entering"});
  expect_columns(read_named_rows(workspace.path("s.tsv")), spots, {"hf", "kf", "lf"});
  expect_map(counts);

  list["crystal"][0]["A_at_scan_points"][7] = flat(-cell_A(0).inverse());
  expect_refused("A_at_scan_points[7] is too far from the point before it");
}

TEST_F(ExperimentModels, EachReflectionHasTheRockingWidthOfItsFrame) {
  const NamedRows wide = inner_rows(kProfileAlone);
  NamedRows expected = inner_rows("--sigma-m 0.2");
  for (std::size_t n = 0; n < wide.size(); ++n) {
    if (wide[n]["z"] >= 10) expected.at(n) = wide[n];
  }
  std::vector<double> widths_deg(10, 0.2);
  widths_deg.resize(kFrames, 0.6);
  list["profile"][0]["sigma_m"] = widths_deg;
  expect_columns(inner_rows(kProfileAlone), expected, {"z0", "z1", "partiality"});
}

TEST_F(ExperimentModels, AProfileThatIsTooNarrowForTheInnerSpotsLosesNoneOfTheirCounts) {
  list["profile"][0]["sigma_m"] = 0.2;
  const auto least_share_summed = [&](const std::string& options) {
    double least = 1;
    for (const NamedRow& row : inner_rows(options)) {
      if (!row.is_ok() || row["partiality"] < 0.99 || !drawn.contains(row.lattice_and_index()))
        continue;
      double all = 0;
      for (const auto& [frame, counts] : drawn.at(row.lattice_and_index())) all += counts;
      least = std::min(least, drawn_counts(row) / all);
    }
    return least;
  };
  EXPECT_LT(least_share_summed(kProfileAlone), 0.9);
  EXPECT_GT(least_share_summed(""), 0.99);
  EXPECT_THAT(run().err, testing::HasSubstr("sigma_m grows with d"));
}

TEST_F(ExperimentModels, AProfileThatIsTooWideForTheOuterSpotsChangesNoPartiality) {
  list["profile"][0]["sigma_m"] = 2;
  const NamedRows with_profile = inner_rows();
  list["experiment"][0].erase("profile");
  const NamedRows without = inner_rows();
  ASSERT_EQ(with_profile.size(), without.size());
  int partials = 0;
  for (std::size_t n = 0; n < without.size(); ++n) {
    EXPECT_NEAR(with_profile[n]["partiality"], without[n]["partiality"], 0.003);
    partials += without[n]["partiality"] < 0.9 ? 1 : 0;
  }
  EXPECT_GE(partials, 3);
}

// A doubled cell keeps the drawn spots, and predicts more, some of them beside the axis.
TEST_F(ExperimentModels, NoReflectionNearTheAxisIsOk) {
  list["crystal"][0] = crystal_of(2 * cell_A(0));
  int near = 0;
  for (const NamedRow& row : table("--sigma-m 0.1")) {
    const bool is_near = std::abs(row["zeta"]) < 0.05;
    EXPECT_NE(row.words.at("status"), is_near ? "ok" : "near_axis");
    near += row.words.at("status") == "near_axis" ? 1 : 0;
  }
  EXPECT_GT(near, 0);
}

TEST_F(ExperimentModels, WithoutAProfileTheSpotsGiveTheWidth) {
  list["experiment"][0].erase("profile");
  EXPECT_THAT(run().err, testing::ContainsRegex("sigma_m is [0-9.]+ degrees, estimated from"));
  double summed = 0;
  double all = 0;
  for (const NamedRow& row : inner_rows()) {
    if (!row.is_ok() || !drawn.contains(row.lattice_and_index())) continue;
    summed += row["intensity"];
    for (const auto& [frame, counts] : drawn.at(row.lattice_and_index())) all += counts;
  }
  EXPECT_NEAR(summed / all, 1, 0.005);
  EXPECT_EQ(validate("kernel = 'integration'").status, 0);
  expect_refused("too few strong spots on its predictions, 0 of", "--threshold 5000");
}

TEST_F(ExperimentModels, ExcludedImagesAreNeitherOpenedNorCounted) {
  const NamedRows whole = inner_rows(kProfileAlone);
  list["experiment"][0]["identifier"] = "mine";
  list["scan"][0]["valid_image_ranges"] = {{"other", {{1, 2}}}};
  expect_columns(inner_rows(kProfileAlone), whole, {"z0", "z1"});

  list["scan"][0]["valid_image_ranges"]["mine"] = {{14, 30}, {1, 6}, {7, 10}};
  std::filesystem::remove(workspace.path("f_011.img"));
  workspace.write("f_012.img", "damaged");
  EXPECT_EQ(run().status, 0);
  const NamedRows rows = inner_rows(kProfileAlone);
  ASSERT_EQ(rows.size(), whole.size());
  int cut = 0;
  for (std::size_t n = 0; n < rows.size(); ++n) {
    const NamedRow& row = rows[n];
    if (row["z"] >= 10 && row["z"] < 13) {
      EXPECT_EQ(row.words.at("status"), "outside");
      continue;
    }
    EXPECT_EQ(row["z0"], std::max(whole[n]["z0"], row["z"] < 10 ? 0.0 : 13));
    EXPECT_EQ(row["z1"], std::min(whole[n]["z1"], row["z"] < 10 ? 10.0 : kFrames));
    const double k = std::abs(row["zeta"]) * 0.5 / (0.6 * std::sqrt(2));
    EXPECT_NEAR(2 * row["partiality"],
                std::erf(k * (row["z1"] - row["z"])) - std::erf(k * (row["z0"] - row["z"])), 1e-6);
    if (row.is_ok() && row["partiality"] < whole[n]["partiality"]) ++cut;
  }
  EXPECT_GE(cut, 3);
  const std::vector<double> hits = mapped("hits");
  list["scan"][0]["valid_image_ranges"]["mine"] = {{1, 1}};
  const std::vector<double> of_one = mapped("hits");
  EXPECT_NEAR(std::reduce(hits.begin(), hits.end()) / std::reduce(of_one.begin(), of_one.end()), 21,
              0.3);

  list["scan"][0]["valid_image_ranges"]["mine"] = {{25, 30}};
  expect_refused("excludes every image");
}

TEST_F(ExperimentModels, DxAndDyMapsMoveThePixels) {
  const NamedRows expected = inner_rows("--spots s.tsv");
  const NamedRows spots = read_named_rows(workspace.path("s.tsv"));
  const std::vector<double> counts = mapped("counts");
  // The panel is said to have larger pixels, and to lie elsewhere. The maps undo both.
  panel().update({{"origin", {-46.5, 42, -100}}, {"pixel_size", {0.50005, 0.5}}});
  FlexArray dx{FlexArray::Type::real, kHeight, kWidth, {}};
  FlexArray dy = dx;
  for (std::uint32_t n = 0; n < kWidth * kHeight; ++n) {
    const double x = n % kWidth + 0.5;
    dx.values.push_back(x - (0.5 * x - 1.5) / 0.50005);
    dy.values.push_back(-2);
  }
  workspace.write("dx.pickle", pickle_of({dx}));
  workspace.write("dy.pickle", pickle_of({dy}));
  list["imageset"][0].update({{"dx", "dx.pickle"}, {"dy", "dy.pickle"}});
  panel()["px_mm_strategy"]["type"] = "OffsetPxMmStrategy";
  expect_columns(inner_rows("--spots s.tsv"), expected, {"h", "k", "l", "x", "y", "z"});
  expect_columns(read_named_rows(workspace.path("s.tsv")), spots, {"hf", "kf", "lf"});
  expect_map(counts);
  EXPECT_EQ(validate("kernel = 'reciprocal_map'\ngrid = [32, 32, 32]").status, 0);

  workspace.write("dy.pickle", pickle_of({dy, dy}));
  expect_refused("differ in size");
  workspace.write("dx.pickle", pickle_of({dx, dx}));
  expect_refused("has 1 panel(s), but its dx and dy maps have 2");
  std::swap(dx.fast_count, dx.slow_count);
  for (const char* name : {"dx.pickle", "dy.pickle"}) workspace.write(name, pickle_of({dx}));
  expect_refused("image_size is not that of its dx and dy maps, 160 x 200 pixels");
}

TEST_F(ExperimentModels, AnOlderListHasItsSensorInTheStrategy) {
  panel()["px_mm_strategy"]["type"] = "ParallaxCorrectedPxMmStrategy";
  const NamedRows expected = inner_rows();
  const std::vector<double> counts = mapped("counts");
  panel().update({{"mu", 0}, {"thickness", 1}});
  panel()["px_mm_strategy"].update({{"mu", 2}, {"t0", 0.45}});
  expect_columns(inner_rows(), expected, {"x", "y", "qe"});
  expect_map(counts);
}

TEST_F(ExperimentModels, ElectronsAndNeutronsHaveOnlyALorentzFactor) {
  for (const char* probe : {"electron", "neutron"}) {
    list["beam"][0]["probe"] = probe;
    for (const NamedRow& row : inner_rows()) {
      const double sin_two_theta = std::sin(2 * std::asin(0.5 / row["d"]));
      ASSERT_NEAR(row["lp"], std::abs(row["zeta"]) * sin_two_theta, 1e-8) << probe;
    }
  }
}

}  // namespace
}  // namespace braggbench::test
