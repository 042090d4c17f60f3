// The shadows on measured frames. The places of the arms were read off pictures of the frames.
#include "experiment/dials/shadows/shadows.hpp"

#include <gtest/gtest.h>

#include "experiment/dials/recorded_frames.hpp"
#include "tests/helpers/outside_data.hpp"

namespace braggbench::test {
namespace {

class MeasuredShadows : public testing::Test {
 protected:
  void SetUp() override {
    if (conformance_folder().empty() || folder_named_by("BRAGGBENCH_DATA").empty())
      GTEST_SKIP() << "set BRAGGBENCH_CONFORMANCE and BRAGGBENCH_DATA";
  }

  // Returns the share of the first frame's pixels that it masks.
  double mask_first_frame(const std::string& name, std::optional<double> gain = {}) {
    InputContext context;
    const std::vector<expt::Experiment> experiments = expt::read_experiments(
        read_file(conformance_folder() / "integration" / (name + ".expt")), {}, context);
    const expt::RecordedFrames frames =
        expt::open_frames(expt::group_by_images(experiments).front(), gain);
    const shadows::Tiling tiling(frames.layout.panels, experiments.front().beam);
    shadows::Shadows found(frames.layout, tiling, frames.unit.for_kernels({}).gain, frames.reader);
    width_ = frames.layout.panels.front().fast_count;
    pixels_.resize(frames.layout.pixel_count());
    frames.reader(0, pixels_);
    const auto before = std::count(pixels_.begin(), pixels_.end(), BB_MASKED_PIXEL);
    found.mask(0, pixels_);
    const double added = std::count(pixels_.begin(), pixels_.end(), BB_MASKED_PIXEL) - before;
    return added / pixels_.size();
  }

  [[nodiscard]] int unmasked_in(const expt::Rectangle& box) const {
    int count = 0;
    for (std::size_t y = box.y0; y < box.y1; ++y) {
      for (std::size_t x = box.x0; x < box.x1; ++x)
        count += pixels_[y * width_ + x] == BB_MASKED_PIXEL ? 0 : 1;
    }
    return count;
  }

 private:
  std::size_t width_ = 0;
  std::vector<std::int32_t> pixels_;
};

TEST_F(MeasuredShadows, ThaumatinHasABeamstopAndAnArm) {
  for (const char* still : {"thaumatin/still2", "thaumatin/still5"}) {
    SCOPED_TRACE(still);
    EXPECT_LT(mask_first_frame(still), 0.008);
    EXPECT_EQ(unmasked_in({0, 1238, 1140, 1255}), 0);
    EXPECT_EQ(unmasked_in({1250, 1280, 1275, 1305}), 0);
  }
}

TEST_F(MeasuredShadows, CysteineHasAnArmOnAFewHundredthsOfAPhoton) {
  EXPECT_LT(mask_first_frame("lcysteine/sweep1"), 0.04);
  EXPECT_EQ(unmasked_in({190, 0, 220, 950}), 0);
}

TEST_F(MeasuredShadows, TheUnevenPedestalsOfACspadAreNone) {
  for (const char* still : {"401", "601", "701", "801"}) {
    EXPECT_EQ(mask_first_frame(std::string("thermolysin/still") + still, 25), 0) << still;
    EXPECT_LT(mask_first_frame(std::string("thermolysin/still") + still), 0.002) << still;
  }
}

}  // namespace
}  // namespace braggbench::test
