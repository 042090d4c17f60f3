// Which pixels of a frame are nearer to one prediction than to its neighbours.
#pragma once

#include <cstdint>

#include "model/integration.h"
#include "ports/common/algorithms/frames/frames.hpp"
#include "ports/common/arithmetic/lanes.hpp"

namespace braggbench::ports {

inline constexpr std::uint32_t kNone = UINT32_MAX;
// Rows and columns from its centre pixel that belong to a prediction, at most.
inline constexpr int kWindowReach = 26;
inline constexpr int kWindowSize = 2 * kWindowReach + 1;
// Spacings are counted in quarters of a pixel, and this stands for all from 20 pixels on.
inline constexpr int kUncrowded = 80;

BB_STEP int pixel_of(double coordinate) { return static_cast<int>(::floor(coordinate)); }

struct PixelOffset {
  std::int16_t x;
  std::int16_t y;
};

// In row y from the centre pixel, it has the columns of rows[y + kWindowReach]. All are on the
// panel.
struct Territory {
  struct alignas(2) Columns {
    std::uint8_t first;  // counted from -kWindowReach
    std::uint8_t count;
  };

  Columns rows[kWindowSize + 1];  // the last is empty, and stands for all beyond
  std::uint8_t spacing;           // to the nearest neighbour of the same lattice
  bool is_doubled;                // another prediction has the same centre pixel

  [[nodiscard]] BB_STEP bool holds(int x, int y) const {
    const Columns columns = rows[smaller<unsigned>(y + kWindowReach, kWindowSize)];
    return static_cast<unsigned>(x + kWindowReach - columns.first) < columns.count;
  }
};

// The predictions that have a frame in a batch. A window is one of them on one frame.
struct ActivePredictions {
  FrameBatch batch;
  const bb_prediction* predictions;
  const std::uint32_t* numbers;  // by place; null if all predictions are here
  Territory* territories;        // by window

  [[nodiscard]] BB_STEP std::uint32_t number_of(std::uint64_t place) const {
    return numbers == nullptr ? place : numbers[place];
  }
  [[nodiscard]] BB_INLINE std::uint32_t windows_each() const {
    return batch.geometry.is_sweep ? batch.count : 1;
  }
  [[nodiscard]] BB_STEP std::uint32_t first_frame(const bb_prediction& prediction) const {
    return larger(prediction.first_frame, batch.first);
  }
  [[nodiscard]] BB_STEP std::uint32_t end_frame(const bb_prediction& prediction) const {
    return smaller(prediction.end_frame, batch.end());
  }
  [[nodiscard]] BB_STEP std::uint32_t number_at(std::uint64_t window) const {
    return number_of(window / windows_each());
  }
  // The window is idle if this is not under end_frame.
  [[nodiscard]] BB_STEP std::uint32_t frame_at(std::uint64_t window) const {
    return first_frame(predictions[number_at(window)]) + window % windows_each();
  }
};

// What the search for neighbours needs of a prediction.
struct ChainedCentre {
  int x;
  int y;
  std::uint32_t panel;
  std::uint32_t first_frame;
  std::uint32_t end_frame;
  std::uint32_t number;
  std::uint32_t next;  // the place of another with the same hash
};

// A hash table of the active predictions, by their square of pixels and their still.
struct PredictionSquares : ActivePredictions {
  int side_bits;  // a square's side is 2 to this power
  std::uint32_t* heads;
  std::uint32_t head_mask;  // their number less one
  ChainedCentre* centres;   // by place

  [[nodiscard]] BB_STEP std::uint32_t& head(const ChainedCentre& on, int x, int y) const {
    constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15;
    std::uint64_t key = on.panel * kGolden + (batch.geometry.is_sweep ? 0 : on.first_frame);
    key = (key * kGolden + static_cast<std::uint32_t>(y)) * kGolden + static_cast<std::uint32_t>(x);
    return heads[key * kGolden >> 32U & head_mask];
  }
};

// For each active prediction.
template <class Intrinsics>
struct HashPredictions : PredictionSquares {
  BB_STEP void operator()(std::uint64_t place) const {
    const bb_prediction& p = predictions[number_of(place)];
    ChainedCentre centre{pixel_of(p.x), pixel_of(p.y),    p.panel, p.first_frame,
                         p.end_frame,   number_of(place), kNone};
    centre.next =
        Intrinsics::atomic_exchange(head(centre, centre.x >> side_bits, centre.y >> side_bits),
                                    static_cast<std::uint32_t>(place));
    centres[place] = centre;
  }
};

// The nearest so far, in order. It is only indexed by constants, so that it stays in registers.
struct Neighbours {
  static constexpr int kMost = 12;
  static constexpr int kReach = 2 * kWindowReach;
  // Squared distance, row, column and number, which is the order that settles ties.
  std::uint64_t keys[kMost];
  using Ranks = UnrolledLanes<kMost>;

  BB_STEP Neighbours() {
    Ranks::each([&](int rank) { keys[rank] = UINT64_MAX; });
  }

  BB_STEP static int squared_of(std::uint64_t key) { return static_cast<int>(key >> 48U); }
  BB_STEP static int y_of(std::uint64_t key) { return static_cast<int>(key >> 40U & 255U) - 128; }
  BB_STEP static int x_of(std::uint64_t key) { return static_cast<int>(key >> 32U & 255U) - 128; }

  BB_STEP void offer(int x, int y, std::uint32_t number) {
    const int squared = x * x + y * y;
    if (squared > kReach * kReach) return;
    offer(static_cast<std::uint64_t>((squared * 256 + y + 128) * 256 + x + 128) << 32U | number);
  }

  BB_STEP void offer(std::uint64_t key) {
    if (key > keys[kMost - 1]) return;
    Ranks::each([&](int rank) {
      const std::uint64_t later = larger(keys[rank], key);
      keys[rank] = smaller(keys[rank], key);
      key = later;
    });
  }
};

// A team for each window.
struct FindTerritories : PredictionSquares {
  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t window) const {
    const bb_prediction own = predictions[number_at(window)];
    if (frame_at(window) >= end_frame(own)) return;
    const Neighbours neighbours = search(team, centres[window / windows_each()], frame_at(window));
    Territory& territory = territories[window];
    team.once([&] {
      territory.spacing = spacing_among(neighbours, own.lattice);
      territory.is_doubled = Neighbours::squared_of(neighbours.keys[0]) == 0;
    });
    const FramePanel panel = batch.geometry.panel(own.panel);
    const int centre_x = pixel_of(own.x);
    const int centre_y = pixel_of(own.y);
    team.each(kWindowSize + 1, [&](int row) {
      const int y = row - kWindowReach;
      int first = larger(-kWindowReach, -centre_x);
      int last = smaller(kWindowReach, panel.width() - 1 - centre_x);
      Neighbours::Ranks::each([&](int rank) {
        const std::uint64_t key = neighbours.keys[rank];
        if (first <= last && key != UINT64_MAX && Neighbours::squared_of(key) > 0)
          keep_nearer_side(key, y, first, last);
      });
      const bool is_empty = first > last || row == kWindowSize || !panel.contains(0, centre_y + y);
      territory.rows[row] = {static_cast<std::uint8_t>(first + kWindowReach),
                             static_cast<std::uint8_t>(is_empty ? 0 : last + 1 - first)};
    });
  }

  // It takes the squares ring by ring, until none can hold anything nearer. The members search one
  // square each, and leave its nearest in the scratch.
  template <class Team>
  BB_STEP Neighbours search(Team& team, const ChainedCentre own, std::uint32_t frame) const {
    constexpr int kSquaresAtOnce = 9;
    Neighbours neighbours;
    for (int ring = 1, taken = 0; (ring - 1) * (1 << side_bits) < Neighbours::kReach; ++ring) {
      for (const int end = (2 * ring + 1) * (2 * ring + 1); taken < end;) {
        const int count = smaller(end - taken, kSquaresAtOnce);
        team.each(count, [&](int n) {
          const Neighbours near = search_square(own, frame, square_at(ring, end - 1 - taken - n));
          Neighbours::Ranks::each(
              [&](int rank) { team.scratch()[n * Neighbours::kMost + rank] = near.keys[rank]; });
        });
        for (int n = 0; n < count; ++n) {
          const std::uint64_t* keys = team.scratch() + n * Neighbours::kMost;
          for (int rank = 0; rank < Neighbours::kMost && keys[rank] != UINT64_MAX; ++rank)
            neighbours.offer(keys[rank]);
        }
        taken += count;
      }
      const int searched = ring << side_bits;
      if (Neighbours::squared_of(neighbours.keys[Neighbours::kMost - 1]) <= searched * searched)
        break;
    }
    return neighbours;
  }

  struct Square {
    int x;
    int y;
  };

  // A ring has four sides of 2 x ring squares. After those of the first comes the centre.
  BB_STEP static Square square_at(int ring, int number) {
    const int along = number % (2 * ring) - ring;
    switch (number / (2 * ring)) {
      case 0: return {along, -ring};
      case 1: return {ring, along};
      case 2: return {-along, ring};
      case 3: return {-ring, -along};
      default: return {0, 0};
    }
  }

  [[nodiscard]] BB_STEP Neighbours search_square(const ChainedCentre& own, std::uint32_t frame,
                                                 Square from_own) const {
    const int x = (own.x >> side_bits) + from_own.x;
    const int y = (own.y >> side_bits) + from_own.y;
    Neighbours neighbours;
    for (std::uint32_t place = head(own, x, y); place != kNone;) {
      const ChainedCentre other = centres[place];
      place = other.next;
      if (other.x >> side_bits == x && other.y >> side_bits == y && other.panel == own.panel &&
          other.first_frame <= frame && frame < other.end_frame && other.number != own.number) {
        neighbours.offer(other.x - own.x, other.y - own.y, other.number);
      }
    }
    return neighbours;
  }

  [[nodiscard]] BB_STEP std::uint8_t spacing_among(const Neighbours& neighbours,
                                                   std::uint32_t lattice) const {
    int squared = kUncrowded * kUncrowded / 16;
    Neighbours::Ranks::each([&](int rank) {
      const std::uint64_t key = neighbours.keys[rank];
      if (Neighbours::squared_of(key) > 0 && Neighbours::squared_of(key) < squared &&
          predictions[static_cast<std::uint32_t>(key)].lattice == lattice) {
        squared = Neighbours::squared_of(key);
      }
    });
    return static_cast<std::uint8_t>(::sqrt(16.0 * squared));
  }

  // With d the step to the neighbour, pixel p is ours if 2 p.d < d.d.
  BB_STEP static void keep_nearer_side(std::uint64_t key, int y, int& first, int& last) {
    const int across = 2 * Neighbours::x_of(key);
    const int room = Neighbours::squared_of(key) - 1 - 2 * y * Neighbours::y_of(key);
    // Exact in fp32 at these sizes, and quicker than a division of integers.
    const auto floored = [&](int divisor) {
      return static_cast<int>(
          ::floorf(quotient(static_cast<float>(room) + 0.5F, static_cast<float>(divisor))));
    };
    if (across > 0 && across * last > room) last = floored(across);
    if (across < 0 && across * first > room) first = -floored(-across);
    if (across == 0 && room < 0) last = -kWindowSize;
  }
};

}  // namespace braggbench::ports
