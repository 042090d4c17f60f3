// A GPU's threshold, on the host.
#include "ports/common/algorithms/spot_finding/threshold_tile.hpp"

#include <cmath>
#include <random>
#include <vector>

#include <gmock/gmock.h>

#include "ports/common/cpu/intrinsics.hpp"

namespace braggbench::test {
namespace {

// Two panels of odd sizes on two frames: noise about a level, with spots, gaps and overloads.
class NoisyFrames {
 public:
  NoisyFrames(std::int32_t level, std::int32_t least_trusted) : least_trusted_(least_trusted) {
    std::uint32_t first = 0;
    for (const auto& [width, height] : {std::pair(141U, 45U), std::pair(6U, 23U)}) {
      bb_frame_panel& panel = panels_.emplace_back();
      panel.first_pixel = first;
      panel.fast_count = width;
      panel.slow_count = height;
      panel.least_trusted = least_trusted;
      panel.most_trusted = 1 << 26;
      first += width * height;
    }
    std::minstd_rand draws(level);
    std::normal_distribution<double> noise(level, std::sqrt(level));
    while (pixels_.size() < std::size_t{2} * first) {
      const auto kind = draws() % 400;
      const auto value = static_cast<std::int32_t>(noise(draws));
      pixels_.push_back(kind < 28 ? value + (1 << kind) : kind < 40 ? BB_MASKED_PIXEL : value);
    }
  }

  // The bitmaps, after run(threshold).
  template <class Run>
  [[nodiscard]] std::vector<std::uint64_t> marked_by(const Run& run) const {
    const ports::FrameBatch batch{
        {panels_.data(), 2, static_cast<std::uint32_t>(pixels_.size() / 2), false},
        pixels_.data(),
        5,
        2};
    std::vector<std::uint64_t> words(batch.bitmap_words());
    std::uint64_t count = 0;
    bb_spot_finding criteria{};
    criteria.gain = 1;
    criteria.background_sigmas = 6;
    criteria.strong_sigmas = 3;
    criteria.half_width = 3;
    criteria.min_count = 2;
    run(ports::Threshold{criteria, batch, 32, 2, 141, least_trusted_, {words.data(), &count, 20}});
    EXPECT_GT(count, 100);
    return words;
  }

 private:
  std::int32_t least_trusted_;
  std::vector<bb_frame_panel> panels_;
  std::vector<std::int32_t> pixels_;
};

TEST(ThresholdTiles, MarkWhatTheWholeWindowsDo) {
  for (const std::int32_t level : {1, 300, 400'000, 3'000'000}) {
    const NoisyFrames frames(level, -100);
    const auto by_pixels = frames.marked_by([](const ports::Threshold& threshold) {
      const ports::ThresholdPixel<ports::Cpu> step{threshold};
      for (std::uint64_t number = 0; number < step.count(); ++number) step(number);
    });
    const auto by_tiles = frames.marked_by([](const ports::Threshold& threshold) {
      const ports::ThresholdTiles step{threshold};
      ASSERT_TRUE(step.is_fit());
      ports::SoloTeam<ports::Cpu, ports::ThresholdTiles::kScratchWords> team{};
      for (std::uint64_t number = 0; number < step.count(); ++number) step(team, number);
    });
    EXPECT_EQ(by_tiles, by_pixels) << "at a level of " << level;
  }
}

}  // namespace
}  // namespace braggbench::test
