// What `integrate` makes of reflections in a shadow.
#include <gmock/gmock.h>

#include "tests/app/drawn_experiment.hpp"

namespace braggbench::test {
namespace {

class ShadowedExperiment : public DrawnExperiment {
 protected:
  // It moves in from the right.
  static int edge_on(int frame) { return 170 - 2 * frame; }

  void cast_shadow() {
    for (int frame = 0; frame < std::ssize(frames); ++frame) {
      for (std::size_t y = 0; y < kHeight; ++y)
        std::fill_n(&frames[frame].pixels[y * kWidth + edge_on(frame)], kWidth - edge_on(frame), 0);
    }
    write_frames();
  }

  void expect_only_shadowed_rows_lost() {
    const NamedRows lit = table();
    cast_shadow();
    const NamedRows rows = table();
    ASSERT_EQ(rows.size(), lit.size());
    int lost = 0;
    for (std::size_t n = 0; n < rows.size(); ++n) {
      const NamedRow& row = rows[n];
      SCOPED_TRACE(testing::PrintToString(row.words));
      EXPECT_NE(lit[n].words.at("status"), "shadow");
      if (!lit[n].is_ok()) continue;
      const double clearance_px = edge_on(static_cast<int>(row["z1"]) - 1) - row["x"];
      if (clearance_px < 2 && row.words.at("status") != "edge") {
        EXPECT_EQ(row.words.at("status"), "shadow");
        ++lost;
      }
      EXPECT_TRUE(row.is_ok() || clearance_px < 24);
      EXPECT_TRUE(!row.is_ok() || std::abs(row["intensity"] - lit[n]["intensity"]) <=
                                      0.02 * lit[n]["intensity"] + 1e-3);
    }
    EXPECT_GT(lost, 0);
  }
};

TEST_F(ShadowedExperiment, ASweepLosesTheRowsInAMovingShadow) {
  draw_sweep();
  expect_only_shadowed_rows_lost();
  EXPECT_THAT(run().err, testing::ContainsRegex("[0-9]+ shadow"));
}

TEST_F(ShadowedExperiment, SoDoesAStill) {
  draw_still(2);
  expect_only_shadowed_rows_lost();
}

TEST_F(ShadowedExperiment, SpotsAreListedEvenInAShadow) {
  draw_sweep();
  for (SmvImage& frame : frames) {
    for (std::size_t n = 0; n < frame.pixels.size(); ++n)
      frame.pixels[n] /= n % kWidth < 140 ? 1 : 5;
  }
  write_frames();
  const Outcome outcome = run("--spots dim.tsv --out r.png");
  ASSERT_THAT(outcome.err, testing::ContainsRegex("[0-9]+ shadow"));
  const NamedRows spots = read_named_rows(workspace.path("dim.tsv"));
  EXPECT_TRUE(std::any_of(spots.begin(), spots.end(),
                          [](const NamedRow& spot) { return spot["x"] > 150; }));
}

}  // namespace
}  // namespace braggbench::test
