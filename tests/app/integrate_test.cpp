// What `integrate` computes and writes.
#include <set>

#include <gemmi/mtz.hpp>
#include <gmock/gmock.h>
#include <png.h>
#include <sys/resource.h>

#include "tests/app/drawn_experiment.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class Integrate : public DrawnExperiment {
 protected:
  // Returns how many of them hold counts. The background is flat, so the sums are exact.
  [[nodiscard]] int expect_sums_as_drawn(const NamedRows& rows) const {
    int bright = 0;
    for (const NamedRow& row : rows) {
      if (!row.is_ok()) continue;
      EXPECT_NEAR(row["intensity"], drawn_counts(row), 1e-5) << testing::PrintToString(row.words);
      bright += drawn_counts(row) > 0 ? 1 : 0;
    }
    return bright;
  }

  [[nodiscard]] NamedRow brightest() const {
    NamedRows rows = table();
    std::erase_if(rows, [](const NamedRow& row) { return !row.is_ok(); });
    return *std::max_element(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
      return a["intensity"] < b["intensity"];
    });
  }

  [[nodiscard]] NamedRow again(const NamedRow& earlier) const {
    for (const NamedRow& row : table()) {
      if (row.lattice_and_index() == earlier.lattice_and_index()) return row;
    }
    throw std::runtime_error("the reflection is gone");
  }
};

TEST_F(Integrate, SumsWhatASweepHolds) {
  draw_sweep();
  const NamedRows rows = table();
  EXPECT_GE(expect_sums_as_drawn(rows), 30);
  for (const NamedRow& row : rows) {
    EXPECT_EQ(row.words.at("status") == "outside", row["z0"] == row["z1"]);
    if (!row.is_ok()) continue;
    const double factor = row["lp"] / (row["qe"] * row["partiality"]);
    const double variance = row["variance"] * factor * factor;
    EXPECT_NEAR(row["corrected_intensity"] / factor, row["intensity"], 1e-4);
    EXPECT_NEAR(row["corrected_variance"], variance, 1e-8 * variance);
  }
  EXPECT_THAT(run().err, testing::ContainsRegex("24 frame.*decoding [0-9.]+ s.*kernels [0-9.]+ s"));
}

TEST_F(Integrate, SumsEveryLatticeOfAStillAndNamesOneWithoutSpots) {
  draw_still(2);
  // A small cell, turned so that its few reflections miss those of the others.
  list["crystal"][2] = crystal_of(0.7 * cell_A(4));
  list["experiment"][2] = list["experiment"][0];
  list["experiment"][2]["crystal"] = 2;
  const NamedRows rows = table();
  EXPECT_GE(expect_sums_as_drawn(rows), 20);
  std::set<std::array<double, 4>> listed;
  for (const NamedRow& row : rows) {
    listed.insert(row.lattice_and_index());
    EXPECT_EQ(row["lattice"] == 2, row.words.at("status") == "no_reference");
  }
  for (const auto& [index, counts] : drawn) {
    if (counts.at(0) > 500) {
      EXPECT_THAT(listed, testing::Contains(index));
    }
  }
  EXPECT_THAT(run().err, testing::AllOf(HasSubstr("round the predictions of lattice 2"),
                                        testing::Not(HasSubstr("lattice 1"))));
}

TEST_F(Integrate, ListsWhatItDiscardsWithAReasonAndNoIntensity) {
  draw_still(1);
  const NamedRow whole = brightest();
  const int x = static_cast<int>(whole["x"]);
  const int y = static_cast<int>(whole["y"]);
  const auto expect_discarded = [&](const std::string& reason) {
    const NamedRow row = again(whole);
    EXPECT_EQ(row.words.at("status"), reason);
    for (const char* column : {"intensity", "variance", "corrected_intensity"})
      EXPECT_EQ(row.words.at(column), "nan");
  };
  panel()["mask"] = {{x, y, x + 1, y + 1}};
  expect_discarded("gap");
  panel()["mask"] = {{x, y, x, y + 1}};
  EXPECT_EQ(again(whole), whole);

  frames[0].pixels[y * kWidth + x] = 60001;
  write_frames();
  expect_discarded("overload");
  panel()["trusted_range"][1] = 60001;
  EXPECT_TRUE(again(whole).is_ok());

  // A second lattice in the same place, under another name for the image.
  list["imageset"][1] = list["imageset"][0];
  list["experiment"][1] = list["experiment"][0];
  list["experiment"][1]["imageset"] = 1;
  list["experiment"][1]["detector"] = 1;
  list["detector"][1] = list["detector"][0];
  list["detector"][1]["panels"][0]["origin"][0] = -48.05;
  expect_discarded("overlap");
}

TEST_F(Integrate, TheGainScalesVariancesAndComesFromThePanels) {
  draw_still(1);
  const NamedRow plain = brightest();
  panel()["gain"] = 2;
  EXPECT_NEAR(again(plain)["variance"], 2 * plain["variance"], 1e-4);
  EXPECT_THAT(table("--gain 1"), testing::Contains(plain));
}

TEST_F(Integrate, SpotsObeyTheCriteriaAndLieOnTheLattice) {
  draw_sweep();
  const auto spots = [&](const std::string& options) {
    EXPECT_EQ(run("--spots s.tsv " + options).status, 0);
    return read_named_rows(workspace.path("s.tsv"));
  };
  const NamedRows all = spots("");
  ASSERT_GE(all.size(), 30U);
  for (const NamedRow& spot : all) {
    const Vector3d index(spot["hf"], spot["kf"], spot["lf"]);
    EXPECT_LT((index - Vector3d(index.array().round())).norm(), 0.12);  // a node's radius
  }
  NamedRows large = all;
  std::erase_if(large, [](const NamedRow& spot) { return spot["pixels"] < 15; });
  ASSERT_LT(large.size(), all.size());
  EXPECT_EQ(spots("--min-spot-size 15"), large);
  EXPECT_THAT(spots("--threshold 910"), testing::IsEmpty());
}

TEST_F(Integrate, TheMtzFileHoldsTheCorrectedIntensities) {
  draw_sweep();
  std::map<std::array<double, 4>, NamedRow> expected;
  for (const NamedRow& row : table("--out r.mtz")) {
    if (row.is_ok() && row["partiality"] >= 0.4) expected[row.lattice_and_index()] = row;
  }
  gemmi::Mtz mtz = gemmi::read_mtz_file(workspace.path("r.mtz"));
  EXPECT_EQ(mtz.spacegroup_name, "P 2 2 2");
  ASSERT_EQ(mtz.batches.size(), std::size_t{kFrames});
  const gemmi::Mtz::Batch& batch = mtz.batches[2];
  EXPECT_FLOAT_EQ(batch.phi_start(), 21);
  EXPECT_FLOAT_EQ(batch.phi_end(), 21.5);
  EXPECT_NEAR(batch.get_cell().b, 12, 1e-5);
  EXPECT_NEAR(batch.matrix_U()[0][1], cell_A(0)(1, 0) / 12, 1e-6);  // x of b*'s direction

  ASSERT_EQ(static_cast<std::size_t>(mtz.nreflections), expected.size());
  ASSERT_GT(mtz.nreflections, 20);
  mtz.switch_to_original_hkl();
  for (int n = 0; n < mtz.nreflections; ++n) {
    const auto value = [&](const char* label) { return mtz.get_column_with_label(label)[n]; };
    const NamedRow& row = expected.at({0, value("H"), value("K"), value("L")});
    EXPECT_FLOAT_EQ(value("I"), row["corrected_intensity"]);
    EXPECT_FLOAT_EQ(value("SIGI"), std::sqrt(row["corrected_variance"]));
    EXPECT_FLOAT_EQ(value("ROT"), row["phi_deg"]);
    EXPECT_EQ(value("BATCH"), std::clamp<double>(std::ceil(row["z"]), 1, kFrames));
  }
}

TEST_F(Integrate, ThePictureShowsTheMasksAndBackgroundsOfOneFrame) {
  draw_sweep();
  const NamedRow bright = brightest();
  const int frame = static_cast<int>(bright["z"]);
  panel()["mask"] = {{0, 0, 3, 2}};
  ASSERT_EQ(run(fmt::format("--out r.png --png-frame {}", frame + 1)).status, 0);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  ASSERT_NE(png_image_begin_read_from_file(&image, workspace.path("r.png").c_str()), 0);
  ASSERT_EQ(image.width, kWidth);
  ASSERT_EQ(image.height, kHeight);
  using Colour = std::array<std::uint8_t, 3>;
  std::vector<Colour> dots(std::size_t{kWidth} * kHeight);
  ASSERT_NE(png_image_finish_read(&image, nullptr, dots.data(), 0, nullptr), 0);

  const auto beside_spot = [&](int right) {
    return dots.at(static_cast<int>(bright["y"]) * kWidth + static_cast<int>(bright["x"]) + right);
  };
  EXPECT_THAT(beside_spot(0), testing::ElementsAre(0, 0, 0));
  EXPECT_THAT(beside_spot(3), testing::ElementsAre(testing::Gt(100), testing::Gt(70), 0));
  EXPECT_THAT(beside_spot(8), testing::ElementsAre(0, 158, 115));
  EXPECT_EQ(std::count(dots.begin(), dots.end(), Colour{204, 121, 167}), 6);
  EXPECT_GT(std::count_if(dots.begin(), dots.end(), [](Colour c) { return c[2] > 2 * c[0] + 10; }),
            10 * bright["mask_pixels"]);
}

TEST_F(Integrate, MemoryDoesNotGrowWithTheLengthOfASweep) {
  draw_sweep();
  workspace.write("blank.img", encode_smv({1000, 1000, {}, std::vector<std::uint16_t>(1000000)}));
  panel()["image_size"] = {1000, 1000};
  panel()["pixel_size"] = {0.1, 0.1};
  workspace.environment = {{"ASAN_OPTIONS", "quarantine_size_mb=0"}};
  const auto peak_megabytes = [&](int frame_count) {
    list["imageset"][0] = {{"images", Words(frame_count, "blank.img")}};
    list["scan"][0] = {{"image_range", {1, frame_count}}, {"oscillation", {0, 0.1}}};
    EXPECT_EQ(run("--threads 1").status, 0);
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_maxrss / 1024;
  };
  const long of_short = peak_megabytes(20);
  EXPECT_LT(peak_megabytes(60) - of_short, 40);  // the further frames take 160 MB
}

}  // namespace
}  // namespace braggbench::test
