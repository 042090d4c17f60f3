// Lists whose length only the device knows, so that the host need not wait to learn it.
#pragma once

#include <cstdint>

#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports {

struct ListLength {
  std::uint64_t* on_device;  // an earlier step has set it
  std::uint64_t most;
};

// Each number takes every `stride`-th entry of a list.
template <class Step>
struct Strided {
  Step step;
  const std::uint64_t* length;
  std::uint64_t stride;

  BB_STEP void operator()(std::uint64_t first) const {
    for (std::uint64_t entry = first, end = *length; entry < end; entry += stride) step(entry);
  }
  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t first) const {
    for (std::uint64_t entry = first, end = *length; entry < end; entry += stride)
      step(team, entry);
  }
};

// Calls step(entry) for each entry.
template <class Device, class Step>
void each_listed(const Device& device, ListLength length, const Step& step) {
  if constexpr (Device::kQueuesWork) {
    const auto threads = smaller<std::uint64_t>(length.most, 1U << 17U);  // enough to fill a GPU
    device.each(threads, Strided<Step>{step, length.on_device, threads});
  } else {
    device.each(*length.on_device, step);
  }
}

// Calls step(team, entry) for each entry.
template <class Device, class Step>
void each_team_listed(const Device& device, ListLength length, const Step& step) {
  if constexpr (Device::kQueuesWork) {
    const auto teams = smaller<std::uint64_t>(length.most, 1U << 14U);
    device.each_team(teams, Strided<Step>{step, length.on_device, teams});
  } else {
    device.each_team(*length.on_device, step);
  }
}

// A bitmap that counts its bits in chunks as they are set. One step then numbers them all, without
// the passes of a prefix sum. Words and counts must start at 0.
struct CountedBits {
  std::uint64_t* words;
  std::uint64_t* counts;  // by chunk
  int chunk_shift;        // a chunk has 2 to this power of bits

  // Each chunk adds up the counts before its own, so there must not be too many.
  static int chunk_shift_for(std::uint64_t bits) {
    constexpr std::uint64_t kMostChunks = 2048;
    int shift = 12;
    while (bits >> shift >= kMostChunks) ++shift;
    return shift;
  }

  [[nodiscard]] BB_INLINE static std::uint64_t words_for(std::uint64_t bits) {
    return (bits + 63) / 64;
  }
  [[nodiscard]] BB_INLINE std::uint64_t chunks_for(std::uint64_t bits) const {
    return (bits + (std::uint64_t{1} << chunk_shift) - 1) >> chunk_shift;
  }

  // At most once for each bit.
  template <class Intrinsics>
  BB_STEP void set(std::uint64_t bit) const {
    Intrinsics::atomic_or(words[bit / 64], std::uint64_t{1} << bit % 64);
    Intrinsics::atomic_add(counts[bit >> chunk_shift], 1);
  }

  // Calls visit(bit, rank) for each set bit of a chunk, where `rank` bits are set before it.
  // Returns how many are set up to the chunk's end. The bitmap has `bits` in all.
  template <class Team, class Visit>
  BB_STEP std::uint64_t rank_chunk(Team& team, std::uint64_t chunk, std::uint64_t bits,
                                   const Visit& visit) const {
    struct Count {
      double bits;
    };
    const auto before = team.template sum<Count>(static_cast<int>(chunk), [&](Count& sum, int n) {
      sum.bits += static_cast<double>(counts[n]);
    });
    auto rank = static_cast<std::uint64_t>(before.bits);
    const std::uint64_t end = words_for(smaller((chunk + 1) << chunk_shift, bits));
    for (std::uint64_t first = (chunk << chunk_shift) / 64; first < end; first += 64) {
      const auto count = static_cast<int>(smaller<std::uint64_t>(end - first, 64));
      rank += rank_words(team, words + first, count,
                         [&](int bit, int within) { visit(64 * first + bit, rank + within); });
    }
    return rank;
  }

 private:
  // The same for up to 64 words. The members share the set bits, however those are clustered.
  template <class Team, class Visit>
  BB_STEP static int rank_words(Team& team, const std::uint64_t* group, int count,
                                const Visit& visit) {
    const std::uint64_t used = team.vote(count, [&](int word) { return group[word] != 0; });
    int total = 0;
    for_each_bit<Team>(used, [&](int word) { total += Team::count_bits(group[word]); });
    team.each(total, [&](int rank) {
      std::uint64_t later = used;
      int to_skip = rank;
      for (; to_skip >= Team::count_bits(group[Team::lowest_bit(later)]); later &= later - 1)
        to_skip -= Team::count_bits(group[Team::lowest_bit(later)]);
      std::uint64_t bits = group[Team::lowest_bit(later)];
      for (; to_skip > 0; --to_skip) bits &= bits - 1;
      visit(64 * Team::lowest_bit(later) + Team::lowest_bit(bits), rank);
    });
    return total;
  }
};

}  // namespace braggbench::ports
