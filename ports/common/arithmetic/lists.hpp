// Lists whose length only the device knows, so that the host need not wait to learn it.
#pragma once

#include <cstdint>

#include "ports/common/arithmetic/lanes.hpp"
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
    // Few lists are full, and this many threads fill a GPU.
    const auto threads = smaller<std::uint64_t>((length.most + 3) / 4, 1U << 17U);
    device.each(threads, Strided<Step>{step, length.on_device, threads});
  } else {
    device.each(*length.on_device, step);
  }
}

// Several steps in one, which does the one that is chosen.
template <class First, class... Rest>
struct OneOf {
  First first;
  OneOf<Rest...> rest;
  bool is_first;

  OneOf(unsigned chosen, const First& step, const Rest&... others)
      : first(step), rest(chosen - 1, others...), is_first(chosen == 0) {}
  BB_STEP void operator()(std::uint64_t entry) const { is_first ? first(entry) : rest(entry); }
};

template <class Last>
struct OneOf<Last> : Last {
  OneOf(unsigned /*chosen*/, const Last& step) : Last(step) {}
};

// Each step takes all entries before the next begins. They share one kernel, since a host launches
// the kernel that it has just launched sooner than one whose code is not in its caches.
template <class Device, class... Steps>
void each_listed_in_turn(const Device& device, ListLength length, const Steps&... steps) {
  if constexpr (Device::kQueuesWork) {
    for (unsigned turn = 0; turn < sizeof...(Steps); ++turn)
      each_listed(device, length, OneOf<Steps...>(turn, steps...));
  } else {
    (each_listed(device, length, steps), ...);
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

// Calls visit(bit, rank) for each set bit of up to 64 words, where `rank` bits are set before it.
// The members share the bits, however those are clustered. Returns their number. It overwrites the
// scratch.
template <class Team, class Visit>
BB_STEP int share_bits(Team& team, const std::uint64_t* words, int count, const Visit& visit) {
  std::uint64_t* const bits_before = team.scratch();  // of each word, and then of all
  team.each(count, [&](int word) { bits_before[word + 1] = Team::count_bits(words[word]); });
  team.once([&] {
    std::uint64_t sum = bits_before[0] = 0;
    for (int word = 1; word <= count; ++word) bits_before[word] = sum += bits_before[word];
  });

  const auto total = static_cast<int>(bits_before[count]);
  team.each(total, [&](int rank) {
    const auto before = [&](int word) {
      return static_cast<int>(bits_before[smaller(word, count)]);
    };
    int word = 0;
    for (int step = 32; step > 0; step /= 2) word += before(word + step) <= rank ? step : 0;
    std::uint64_t bits = words[word];
    for (int skipped = before(word); skipped < rank; ++skipped) bits &= bits - 1;
    visit(64 * word + Team::lowest_bit(bits), rank);
  });
  return total;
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
    int shift = 7;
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

  // Once it is called for every set bit, all words and counts are 0 again.
  template <class Intrinsics>
  BB_STEP void wipe(std::uint64_t bit) const {
    Intrinsics::atomic_store(words[bit / 64], 0);
    Intrinsics::atomic_store(counts[bit >> chunk_shift], 0);
  }

  // Calls visit(bit, rank) for each set bit of a chunk, where `rank` bits are set before it.
  // Returns how many are set up to the chunk's end. The bitmap has `bits` in all.
  template <class Team, class Visit>
  BB_STEP std::uint64_t rank_chunk(Team& team, std::uint64_t chunk, std::uint64_t bits,
                                   const Visit& visit) const {
    struct Count {
      double bits;
    };
    using Group = UnrolledLanes<16>;  // whose loads overlap
    const auto groups = static_cast<int>((chunk + Group::kCount - 1) / Group::kCount);
    const auto before = team.template sum<Count>(groups, [&](Count& sum, int group) {
      std::uint64_t in_group = 0;
      Group::each([&](int n) {
        const auto earlier = static_cast<std::uint32_t>(group + n * groups);
        in_group += earlier < chunk ? counts[earlier] : 0;
      });
      sum.bits += static_cast<double>(in_group);
    });
    auto rank = static_cast<std::uint64_t>(before.bits);
    const std::uint64_t end = words_for(smaller((chunk + 1) << chunk_shift, bits));
    for (std::uint64_t first = (chunk << chunk_shift) / 64; first < end; first += 64) {
      const auto count = static_cast<int>(smaller<std::uint64_t>(end - first, 64));
      rank += share_bits(team, words + first, count,
                         [&](int bit, int within) { visit(64 * first + bit, rank + within); });
    }
    return rank;
  }
};

// A bitmap with a Fenwick tree of counts, so that any thread can rank a bit as soon as all are set.
// Node n counts the bits of the words from n & (n + 1) to n. Words and nodes must start at 0.
struct RankedBits {
  std::uint64_t* words;
  std::uint64_t* nodes;

  // At most once for each bit. The bitmap has `bits` in all.
  template <class Intrinsics>
  BB_STEP void set(std::uint32_t bit, std::uint64_t bits) const {
    Intrinsics::atomic_or(words[bit / 64], std::uint64_t{1} << bit % 64);
    for (std::uint32_t node = bit / 64; node < bits / 64; node |= node + 1)
      Intrinsics::atomic_add(nodes[node], 1);
  }

  [[nodiscard]] BB_STEP bool has(std::uint32_t bit) const {
    return (words[bit / 64] >> bit % 64 & 1U) != 0;
  }

  template <class Intrinsics>
  [[nodiscard]] BB_STEP std::uint32_t count_before(std::uint32_t bit) const {
    std::uint64_t count =
        Intrinsics::count_bits(words[bit / 64] & ((std::uint64_t{1} << bit % 64) - 1));
    for (std::uint32_t end = bit / 64; end > 0; end &= end - 1) count += nodes[end - 1];
    return static_cast<std::uint32_t>(count);
  }
};

}  // namespace braggbench::ports
