// Exclusive prefix sums in place, in two steps that give each chunk of the values to one wave. No
// wave waits for another, so it asks nothing of the order in which a card runs them.
#pragma once

#include <cstdint>

#include "ports/common/gpu/wave_team.hpp"

namespace braggbench::ports::gpu {

struct PrefixSum {
  // The values that a wave holds in its registers.
  static constexpr std::uint64_t kTile = 256;
  // Each wave adds up the totals before its own.
  static constexpr std::uint64_t kMostChunks = 1024;

  std::uint64_t* values;
  std::uint64_t count;
  std::uint64_t* totals;  // room for kMostChunks
  std::uint64_t chunk_size = kTile * (count / (kTile * kMostChunks) + 1);

  [[nodiscard]] std::uint64_t chunks() const { return (count + chunk_size - 1) / chunk_size; }

  // each_wave(count, step) calls step(team, number), as a Device's each_team does.
  template <class EachWave>
  void run(const EachWave& each_wave) const;

  template <class Wave>
  BB_STEP static std::uint64_t sum_of(const std::uint64_t* terms, std::uint64_t term_count) {
    std::uint64_t sum = 0;
    for (std::uint64_t first = 0; first < term_count; first += kTile) {
      for (int turn = 0; turn < static_cast<int>(kTile) / Wave::kSize; ++turn) {
        const std::uint64_t number = first + turn * Wave::kSize + Wave::lane();
        sum += number < term_count ? terms[number] : 0;
      }
    }
    return sum_over_lanes<Wave>(sum);
  }
};

// First, for each chunk but the last.
struct TotalChunks : PrefixSum {
  template <class Wave, class Intrinsics>
  BB_STEP void operator()(WaveTeam<Wave, Intrinsics>& /*team*/, std::uint64_t chunk) const {
    const std::uint64_t total = sum_of<Wave>(values + chunk * chunk_size, chunk_size);
    if (Wave::lane() == 0) totals[chunk] = total;
  }
};

// Then, for each chunk.
struct ScanChunks : PrefixSum {
  template <class Wave, class Intrinsics>
  BB_STEP void operator()(WaveTeam<Wave, Intrinsics>& /*team*/, std::uint64_t chunk) const {
    std::uint64_t before = sum_of<Wave>(totals, chunk);
    const std::uint64_t end = smaller((chunk + 1) * chunk_size, count);
    for (std::uint64_t first = chunk * chunk_size; first < end; first += kTile)
      before += scan_tile<Wave>(first, before);
  }

  // Each lane takes a run of neighbours. Returns the tile's total.
  template <class Wave>
  [[nodiscard]] BB_STEP std::uint64_t scan_tile(std::uint64_t first, std::uint64_t before) const {
    constexpr int kRun = kTile / Wave::kSize;
    const std::uint64_t own = first + Wave::lane() * kRun;
    std::uint64_t run[kRun];
    std::uint64_t total = 0;
    for (int n = 0; n < kRun; ++n) {
      run[n] = own + n < count ? values[own + n] : 0;
      total += run[n];
    }
    // Groups of lanes join in pairs, and the upper one learns what lies before it.
    for (int group = 1; group < Wave::kSize; group *= 2) {
      const std::uint64_t other = Wave::exchange(total, group);
      if ((Wave::lane() & group) != 0) before += other;
      total += other;
    }
    for (int n = 0; n < kRun; ++n) {
      if (own + n < count) values[own + n] = before;
      before += run[n];
    }
    return total;
  }
};

template <class EachWave>
void PrefixSum::run(const EachWave& each_wave) const {
  if (chunks() > 1) each_wave(chunks() - 1, TotalChunks{*this});
  each_wave(chunks(), ScanChunks{*this});
}

}  // namespace braggbench::ports::gpu
