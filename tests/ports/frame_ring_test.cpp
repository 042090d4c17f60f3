// The ring that GPU ports stream frames through.
#include "ports/common/algorithms/frames/frame_ring.hpp"

#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

namespace braggbench::test {
namespace {

using ports::FrameRing;
using testing::ThrowsMessage;

TEST(FrameRing, ShowsEachFrameOnceAndInOrder) {
  for (const FrameRing ring :
       {FrameRing{1, 1, 1}, {7, 3, 2}, {200, 1, 9}, {203, 5, 12}, {4, 4, 4}}) {
    std::vector<std::uint32_t> slots(ring.slots());
    std::vector<std::uint32_t> seen;
    ring.run([&](auto, std::uint32_t frame, std::uint32_t slot) { slots.at(slot) = frame; },
             [&](std::uint32_t first, std::uint32_t slot) {
               std::this_thread::yield();  // a reader that ran ahead would overwrite the batch now
               for (std::uint32_t n = 0; n < ring.batch_frames && first + n < ring.frame_count; ++n)
                 seen.push_back(slots.at(slot + n));
             });
    std::vector<std::uint32_t> expected(ring.frame_count);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(seen, expected);
  }
}

TEST(FrameRing, DoesNotGrowWithTheSweep) {
  EXPECT_EQ((FrameRing{100, 5, 12}.slots()), (FrameRing{1000000, 5, 12}.slots()));
}

TEST(FrameRing, EndsWithTheErrorOfAReaderOrOfTheWork) {
  const FrameRing ring{100, 2, 3};
  const auto fail_at_40 = [](std::uint32_t frame) {
    if (frame == 40) throw std::runtime_error("frame 40");
  };
  std::uint32_t last_visited = 0;
  EXPECT_THAT(
      [&] {
        ring.run([&](auto, std::uint32_t frame, auto) { fail_at_40(frame); },
                 [&](std::uint32_t first, auto) { last_visited = first; });
      },
      ThrowsMessage<std::runtime_error>("frame 40"));
  EXPECT_LT(last_visited, 40);
  EXPECT_THAT(
      [&] {
        ring.run([](auto, auto, auto) {}, [&](std::uint32_t first, auto) { fail_at_40(first); });
      },
      ThrowsMessage<std::runtime_error>("frame 40"));
}

}  // namespace
}  // namespace braggbench::test
