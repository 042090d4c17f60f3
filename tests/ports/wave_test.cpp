// The device code that depends on a wave's width, with a host thread for each lane.
#include <array>
#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <pthread.h>

#include "ports/common/arithmetic/lists.hpp"
#include "ports/common/cpu/intrinsics.hpp"
#include "ports/common/gpu/wave_team.hpp"

namespace braggbench::test {
namespace {

using ports::CountedBits;
using ports::gpu::WaveTeam;

template <int kWidth>
class ThreadWave {
 public:
  static constexpr int kSize = kWidth;

  static int lane() { return lane_; }
  static void meet() { pthread_barrier_wait(&barrier_); }
  static std::uint64_t ballot(bool holds) {
    const auto votes = gather(holds ? 1 : 0);
    std::uint64_t bits = 0;
    for (int other = 0; other < kSize; ++other) bits |= votes.at(other) << other;
    return bits;
  }
  template <class T>
  static T exchange(T value, int mask) {
    return ports::bit_cast<T>(gather(ports::bit_cast<std::uint64_t>(value)).at(lane_ ^ mask));
  }

  // Calls body(team) on every lane.
  template <class Body>
  static void run(const Body& body) {
    std::array<std::uint64_t, ports::kScratchWords> scratch{};
    pthread_barrier_init(&barrier_, nullptr, kSize);
    std::array<std::thread, kSize> lanes;
    for (int number = 0; number < kSize; ++number) {
      lanes.at(number) = std::thread([&, number] {
        lane_ = number;
        WaveTeam<ThreadWave, ports::Cpu> team(scratch.data());
        body(team);
      });
    }
    for (std::thread& thread : lanes) thread.join();
    pthread_barrier_destroy(&barrier_);
  }

 private:
  static std::array<std::uint64_t, kSize> gather(std::uint64_t value) {
    offered_.at(lane_) = value;
    meet();
    const auto all = offered_;
    meet();
    return all;
  }

  static inline thread_local int lane_ = 0;
  static inline pthread_barrier_t barrier_;  // std::barrier spins, which is slow on a busy machine
  static inline std::array<std::uint64_t, kSize> offered_;
};

template <class Wave>
using Waves = testing::Test;
using Widths = testing::Types<ThreadWave<32>, ThreadWave<64>>;
TYPED_TEST_SUITE(Waves, Widths, );

std::uint64_t scrambled(std::uint64_t number) { return (number + 1) * 0x9E3779B97F4A7C15; }

// Every call of a team, and all that a member learns from them.
template <class Team>
std::vector<std::uint64_t> exercise(Team& team) {
  struct Sums {
    std::uint64_t bits;
    std::uint64_t checksum;
  };
  std::uint64_t* words = team.scratch();
  team.each(ports::kScratchWords, [&](int word) { words[word] = word < 3 ? scrambled(word) : 0; });
  team.once([&] { words[3] += UINT64_MAX; });
  team.each(7, [&](int number) { words[4 + number] = scrambled(number) & scrambled(9); });
  std::vector<std::uint64_t> learned(words, words + ports::kScratchWords);
  for (const int count : {0, 1, 31, 32, 33, 63, 64}) {
    learned.push_back(team.vote(count, [](int) { return true; }));
    learned.push_back(team.vote(count, [&](int bit) { return (words[0] >> bit & 1U) != 0; }));
  }
  const auto sums =
      team.template sum_over_bits<Sums>(words, 1, 10, [](Sums& sum, int word, int bit) {
        ++sum.bits;
        sum.checksum += scrambled(64 * word + bit);
      });
  learned.insert(learned.end(), {sums.bits, sums.checksum});
  struct Reals {
    double count;
    double squares;
  };
  const auto reals = team.template sum<Reals>(150, [](Reals& sum, int number) {
    sum = {sum.count + 1, sum.squares + number * number};
  });
  learned.insert(learned.end(), {static_cast<std::uint64_t>(reals.count),
                                 static_cast<std::uint64_t>(reals.squares)});
  return learned;
}

TYPED_TEST(Waves, EveryLaneLearnsWhatATeamOfOneDoes) {
  ports::SoloTeam<ports::Cpu> solo{};
  const std::vector<std::uint64_t> expected = exercise(solo);
  std::vector<std::vector<std::uint64_t>> found(TypeParam::kSize);
  TypeParam::run([&](auto& team) { found.at(TypeParam::lane()) = exercise(team); });
  EXPECT_THAT(found, testing::Each(expected));
}

TYPED_TEST(Waves, NumberTheSetBitsInOrder) {
  constexpr std::uint64_t kBits = 2 * 8192 + 4100;
  std::vector<std::uint64_t> words(CountedBits::words_for(kBits));
  std::vector<std::uint64_t> counts(3);
  const CountedBits bitmap{words.data(), counts.data(), 13};
  std::vector<std::uint64_t> expected;
  for (std::uint64_t bit = 0; bit < kBits; ++bit) {
    const bool is_in_cluster = bit > 4000 && bit < 4300;
    if (!is_in_cluster && bit + 1 < kBits && scrambled(bit) >> 56U != 0) continue;
    bitmap.set<ports::Cpu>(bit);
    expected.push_back(bit);
  }

  std::vector<std::uint64_t> found(expected.size(), kBits);
  TypeParam::run([&](auto& team) {
    for (std::uint64_t chunk = bitmap.chunks_for(kBits); chunk-- > 0;) {
      const std::uint64_t end = bitmap.rank_chunk(
          team, chunk, kBits, [&](std::uint64_t bit, std::uint64_t rank) { found.at(rank) = bit; });
      EXPECT_EQ(end == expected.size(), chunk == 2);
    }
  });
  EXPECT_EQ(found, expected);
}

TEST(CountedBitmaps, HaveFewChunksAtAnySize) {
  for (const std::uint64_t bits : {1UL, 1UL << 23U, (1UL << 23U) + 1, 1UL << 40U}) {
    const CountedBits bitmap{nullptr, nullptr, CountedBits::chunk_shift_for(bits)};
    EXPECT_LE(bitmap.chunks_for(bits), 2048);
    EXPECT_GE(bitmap.chunks_for(bits) << bitmap.chunk_shift, bits);
  }
}

}  // namespace
}  // namespace braggbench::test
