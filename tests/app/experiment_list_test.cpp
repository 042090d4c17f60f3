// The forms of experiment list that `integrate` takes, and those that it refuses.
#include <gmock/gmock.h>

#include "experiment/nanobragg/flags.hpp"
#include "tests/app/drawn_experiment.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class ExperimentList : public DrawnExperiment {
 protected:
  static void expect_same(const NamedRows& found, const NamedRows& expected) {
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t n = 0; n < found.size(); ++n) {
      ASSERT_EQ(found[n].words.at("status"), expected[n].words.at("status"));
      for (const char* column : {"h", "k", "l", "x", "y", "z", "corrected_intensity", "variance"}) {
        ASSERT_THAT(found[n][column], testing::NanSensitiveDoubleNear(expected[n][column], 1e-3))
            << column;
      }
    }
  }

  void expect_refusal(const std::string& cause, const std::string& options = "") const {
    workspace.write("r.tsv", "earlier");
    const Outcome outcome = run("--spots s.tsv " + options);
    EXPECT_EQ(outcome.status, 2) << cause << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(workspace.read("r.tsv"), "earlier") << cause;
    EXPECT_FALSE(std::filesystem::exists(workspace.path("s.tsv"))) << cause;
  }
};

json rows_of(const Matrix3d& matrix) {
  const Matrix3d transposed = matrix.transpose();
  return std::vector<double>(transposed.data(), transposed.data() + 9);
}

TEST_F(ExperimentList, GoniometersOfBothFormsTurnTheCrystal) {
  draw_sweep();
  const NamedRows expected = table();
  // The setting turns y onto x. Each later axis multiplies on the left.
  const auto turn = [](const Vector3d& axis, double degrees) {
    return turn_about(axis, degrees / kDegreesPerRadian);
  };
  const Matrix3d fixed = turn(Vector3d::UnitY(), 35) * turn(Vector3d::UnitX(), 10);
  const Matrix3d setting = turn(Vector3d::UnitZ(), -90);
  list["crystal"][0] = crystal_of(cell_A(0) * setting * fixed);
  list["goniometer"][0] = json::parse(R"({"axes": [[1, 0, 0], [0, 2, 0], [0, 1, 0], [0, 0, 1]],
                                          "angles": [10, 35, 77, -90], "scan_axis": 2})");
  expect_same(table(), expected);
  list["goniometer"][0] = {{"rotation_axis", {0, 1, 0}},
                           {"fixed_rotation", rows_of(fixed)},
                           {"setting_rotation", rows_of(setting)}};
  expect_same(table(), expected);
}

TEST_F(ExperimentList, ScansAndImagesMayBeWrittenInEveryWay) {
  draw_sweep();
  write_hdf5();
  const NamedRows expected = table(kProfileAlone);
  list["scan"][0] = {{"image_range", {1, kFrames}}, {"oscillation", {20, 0.5}}};
  expect_same(table(kProfileAlone), expected);
  list["scan"][0]["oscillation"] = {-20, -0.5};
  list["goniometer"][0]["axes"][0][0] = -1;
  expect_same(table(kProfileAlone), expected);

  list["imageset"][0] = {{"template", "frames.h5"}, {"mask", ""}, {"dx", nullptr}};
  expect_same(table(kProfileAlone), expected);
  list["imageset"][0].erase("template");
  for (int number = 1; number <= kFrames; ++number)
    list["imageset"][0]["images"].push_back(fmt::format("f_{:03}.img", number));
  list.erase("profile");
  list["experiment"][0].erase("profile");
  expect_same(table("--sigma-m 0.6"), expected);

  // From another folder, and with what Python writes for numbers that are none.
  std::filesystem::create_directory(workspace.path("other"));
  list["imageset"][0] = {{"template", "../f_###.img"}};
  workspace.write("other/b.expt", R"({"x": [NaN, -Infinity, "\"NaN"],)" + list.dump().substr(1));
  ASSERT_EQ(workspace.run("integrate other/b.expt --sigma-m 0.6 --out b.tsv").status, 0);
  expect_same(read_named_rows(workspace.path("b.tsv")), expected);
}

TEST_F(ExperimentList, ALatticeMayCoverPartOfASweep) {
  draw_sweep();
  write_hdf5();
  const json whole = list["scan"][0];
  list["scan"][0] = {{"image_range", {9, 20}}, {"oscillation", {24, 0.5}}};
  const NamedRows part = table();
  int summed = 0;
  for (const NamedRow& row : part) {
    if (!row.is_ok()) continue;
    EXPECT_NEAR(row["intensity"], drawn_counts(row), 1e-5);
    EXPECT_TRUE(row["z0"] >= 8 && row["z1"] <= 20);
    ++summed;
  }
  EXPECT_GE(summed, 15);
  list["imageset"][0] = {{"template", "frames.h5"}};
  for (int index = 8; index < 20; ++index)
    list["imageset"][0]["single_file_indices"].push_back(index);
  expect_same(table(), part);

  // Beside a lattice on the whole sweep, which has no spots and so no masks.
  list["scan"][1] = whole;
  list["crystal"][1] = crystal_of(0.2 * cell_A(1));
  list["experiment"][1] = list["experiment"][0];
  list["experiment"][1].update({{"scan", 1}, {"crystal", 1}});
  NamedRows both = table();
  EXPECT_THAT(run().err, HasSubstr("24 frame"));
  std::erase_if(both, [](const NamedRow& row) { return row["lattice"] == 1; });
  ASSERT_EQ(both.size(), part.size());
  for (const NamedRow& row : both) {
    if (row.is_ok()) {
      EXPECT_NEAR(row["intensity"], drawn_counts(row), 1e-5);
      --summed;
    }
  }
  EXPECT_LE(summed, 2);
}

TEST_F(ExperimentList, EachStillIsIntegratedOnItsOwnImage) {
  draw_still(1);
  const NamedRows expected = table();
  frames.insert(frames.begin(), frames[0]);
  std::fill(frames[0].pixels.begin(), frames[0].pixels.end(), kBackground);
  write_hdf5();
  // An experiment that was not indexed, one on a blank frame, and one as dials.ssx_index has it.
  const json entry = list["experiment"][0];
  list["experiment"] = {entry, entry, entry};
  list["experiment"][0].erase("crystal");
  list["experiment"][2].update({{"imageset", 1}, {"scan", 0}});
  list["imageset"] = json::parse(R"([{"images": ["frames.h5"], "single_file_indices": [0]},
                                     {"template": "frames.h5", "single_file_indices": [0, 1]}])");
  list["scan"] = json::parse(R"([{"image_range": [2, 2],
                                  "properties": {"oscillation": [0], "oscillation_width": [0]}}])");
  const NamedRows rows = table();
  ASSERT_EQ(rows.size(), 2 * expected.size());
  expect_same({rows.begin() + std::ssize(expected), rows.end()}, expected);
  EXPECT_EQ(rows.back()["lattice"], 2);
  EXPECT_THAT(run().err, testing::AllOf(HasSubstr("1 of its 3 experiments have no crystal"),
                                        HasSubstr("round the predictions of lattice 1")));
}

TEST_F(ExperimentList, APanelLiesInTheFrameOfItsGroupAndMayHaveAPedestal) {
  draw_still(1);
  const NamedRows expected = table();
  list["detector"][0]["hierarchy"] = json::parse(R"({
      "fast_axis": [0, 1, 0], "slow_axis": [-1, 0, 0], "origin": [2, 1, -100], "children": [{
      "fast_axis": [0, -1, 0], "slow_axis": [-1, 0, 0], "origin": [40, 0, 0],
      "children": [{"panel": 0}]}]})");
  panel().update({{"slow_axis", {0, 1, 0}}, {"origin", {-50, 0, 0}}});
  expect_same(table(), expected);

  for (std::uint16_t& value : frames[0].pixels) value += 40;
  write_frames();
  panel()["pedestal"] = 40;
  expect_same(table(), expected);
}

TEST_F(ExperimentList, PanelsAreCutFromOneImage) {
  draw_still(2);
  json& panels = list["detector"][0]["panels"];
  const auto expect_sums_on_both = [&] {
    std::array<int, 2> bright{};
    for (const NamedRow& row : table("--out r.png")) {
      if (!row.is_ok()) continue;
      EXPECT_NEAR(row["intensity"], drawn_counts(row), 1e-5);
      bright.at(static_cast<int>(row["panel"])) += drawn_counts(row) > 0 ? 1 : 0;
    }
    EXPECT_THAT(bright, testing::Each(testing::Ge(5)));
  };
  panel()["image_size"] = {200, 80};
  panels.push_back(panel());
  panels[1]["origin"][1] = 1;
  expect_sums_on_both();

  panels[0]["image_size"] = {95, 160};
  panels[1].update(
      {{"image_size", {100, 160}}, {"raw_image_offset", {100, 0}}, {"origin", {2, 41, -100}}});
  expect_sums_on_both();
}

TEST_F(ExperimentList, AbsentAndDistantReflectionsAreNotPredicted) {
  draw_sweep();
  NamedRows expected = table();
  std::erase_if(expected, [](const NamedRow& row) {
    return std::fmod(row["h"] + row["k"] + row["l"], 2) != 0 || row["d"] < 2.5;
  });
  list["crystal"][0]["space_group_hall_symbol"] = " I 2 2";
  const NamedRows rows = table("--dmin 2.5");
  ASSERT_EQ(rows.size(), expected.size());
  ASSERT_GT(rows.size(), 20U);
  for (std::size_t n = 0; n < rows.size(); ++n)
    EXPECT_EQ(rows[n].lattice_and_index(), expected[n].lattice_and_index());
}

TEST_F(ExperimentList, WhatIsNotCoveredOrMakesNoSenseIsRefused) {
  draw_sweep();
  const json sound = list;
  const std::string panel_0 = "/detector/0/panels/0/";
  for (const auto& [place, value, cause] : std::vector<std::array<std::string, 3>>{
           {"/crystal/0/A_at_scan_points", "[[1]]", "1 points, but a scan of 24 images needs 25"},
           {"/beam/0/s0_at_scan_points", "[[1]]", "s0_at_scan_points has 1 points"},
           {"/goniometer/0/setting_rotation_at_scan_points", "[[1]]", "has 1 points"},
           {"/profile/0/sigma_m", "[0.1, 0.2]", "sigma_m must have 24 items"},
           {"/beam/0/probe", R"("muon")", "'muon', not x-ray"},
           {"/imageset/0/dx", R"("dx.pickle")", "only one of a dx map and a dy map"},
           {"/imageset/0/mask", R"("pixels.mask")", "mask file"},
           {"/imageset/0/gain", R"("gain.pickle")", "gain file"},
           {"/imageset/0/pedestal", R"("dark.pickle")", "pedestal file"},
           {panel_0 + "px_mm_strategy/type", R"("OffsetPxMmStrategy")", "dx and dy maps"},
           {"/goniometer/0", R"({"kappa": 30})", "goniometer[0] has neither"},
           {"/goniometer/0/scan_axis", "1", "scan_axis"},
           {"/beam/0/__id__", R"("polychromatic")", "polychromatic"},
           {"/beam/0/wavelength", "0", "beam[0].wavelength must be above 0"},
           {"/beam/0/direction", "[0, 0, 0]", "no direction"},
           {"/__id__", R"("DataBlock")", "not a DIALS experiment list"},
           {"/experiment/0/crystal", "null", "index it first"},
           {"/experiment/0/beam", "3", "beam has no item 3"},
           {"/crystal/0/real_space_a", "[0, 0, 0]", "without a volume"},
           {"/crystal/0/real_space_a", "[1e7, 0, 0]", "over the limit"},
           {"/crystal/0/space_group_hall_symbol", R"("Q 7")", "not a Hall symbol"},
           {"/scan/0/properties/oscillation/5", "23", "uneven steps"},
           {"/scan/0/image_range", "[5, 4]", "image_range[1]"},
           {"/scan/0", R"({"image_range": [1, 25], "oscillation": [0, 1]})", "f_025.img"},
           {"/scan/0", R"({"image_range": [1, 2], "oscillation": [0, 0]})", "does not rotate"},
           {"/imageset/0/template", R"("f_001.img")", "asks for number 2"},
           {panel_0 + "image_size", "[160, 200]", "axes are swapped"},
           {panel_0 + "image_size", "[200, 161]", "200 x 160 pixels, but"},
           {panel_0 + "image_size", "[100, 160]", "200 x 160 pixels, but"},
           {panel_0 + "slow_axis", "[1, 1, 0]", "right angle"},
           {panel_0 + "origin", "[1, 1, 0]", "through the sample"},
           {panel_0 + "trusted_range", "[0, 0]", "trusted_range is empty"},
           {panel_0 + "pixel_size", R"([0.5, "wide"])", "pixel_size[1] must be a finite number"},
           {"/detector/0/hierarchy", R"({"name": "D"})", "missing from the hierarchy"}}) {
    list = sound;
    list[json::json_pointer(place)] = json::parse(value);
    expect_refusal(cause);
  }
}

TEST_F(ExperimentList, DamagedFilesAndImpossibleOptionsAreRefused) {
  draw_sweep();
  expect_refusal("only 24 frames", "--out r.png --png-frame 25");
  std::filesystem::create_symlink("f_007.img", workspace.path("frame.png"));
  expect_refusal("overwrite an input", "--out frame.png");
  expect_refusal("--gain", "--gain 0");
  expect_refusal("--threshold", "--threshold nan");
  expect_refusal("--max-spot-size", "--min-spot-size 2000");
  workspace.write("f_020.img", workspace.read("f_020.img").substr(0, 30000));
  expect_refusal("f_020.img");

  workspace.write("cut.expt", list.dump().substr(0, 300));
  const Outcome outcome = workspace.run("integrate cut.expt --out r.tsv");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cut.expt is not JSON"));
}

TEST_F(ExperimentList, AStillNeedsOneImageButNotItsMosaicBlocks) {
  draw_still(1);
  const NamedRows expected = table();
  const double domain_size_A = list["crystal"][0]["ML_domain_size_ang"];
  list["crystal"][0].erase("ML_domain_size_ang");
  EXPECT_THAT(run().err, HasSubstr("angstrom, estimated from"));
  expect_same(table(fmt::format("--domain-size {}", domain_size_A)), expected);
  list["imageset"][0]["images"].push_back("f_001.img");
  expect_refusal("several images");
}

TEST_F(ExperimentList, ACaseNamesOneAndSaysWhereMissingFramesComeFrom) {
  draw_sweep();
  ASSERT_EQ(run().status, 0);
  workspace.environment = {{"BRAGGBENCH_CONFORMANCE", workspace.path("")}};
  workspace.write(
      "own.toml",
      "kernel = 'integration'\nexpt = 'conformance:a.expt'\ndata_origin = 'the beamline'");
  const auto validate = [&] { return workspace.run("validate --case own.toml --port openmp"); };
  EXPECT_EQ(validate().status, 0);
  std::filesystem::remove(workspace.path("f_003.img"));
  const Outcome outcome = validate();
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, HasSubstr("f_003.img does not exist; it comes from the beamline"));
}

}  // namespace
}  // namespace braggbench::test
