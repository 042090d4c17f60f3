// Which pixels of a frame are nearer to one prediction than to its neighbours.
#pragma once

#include <cstdint>

#include "model/integration.h"
#include "ports/common/algorithms/frames/frames.hpp"

namespace braggbench::ports {

inline constexpr std::uint32_t kNone = UINT32_MAX;
// Rows and columns from its centre pixel that belong to a prediction, at most.
inline constexpr int kWindowReach = 26;
inline constexpr int kWindowSize = 2 * kWindowReach + 1;
// Spacings are counted in quarters of a pixel, and this stands for all from 20 pixels on.
inline constexpr int kUncrowded = 80;

BB_STEP int pixel_of(double coordinate) { return static_cast<int>(::floor(coordinate)); }

// In row y from the centre pixel, it has the columns from first[y + kWindowReach] to last[...].
// All are on the panel.
struct Territory {
  std::int8_t first[kWindowSize];
  std::int8_t last[kWindowSize];
  std::uint8_t spacing;  // to the nearest neighbour of the same lattice
  bool is_doubled;       // another prediction has the same centre pixel

  [[nodiscard]] BB_STEP bool holds(int x, int y) const {
    const auto row = static_cast<unsigned>(y + kWindowReach);
    const unsigned read_row = smaller<unsigned>(row, kWindowSize - 1);  // so that no load waits
    const std::int8_t left = first[read_row];
    const std::int8_t right = last[read_row];
    return row == read_row && x >= left && x <= right;
  }
};

// The predictions that have a frame in a batch. A window is one of them on one frame.
struct ActivePredictions {
  FrameBatch batch;
  const bb_prediction* predictions;
  const std::uint32_t* numbers;  // by place
  Territory* territories;        // by window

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
    return numbers[window / windows_each()];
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
    const bb_prediction& p = predictions[numbers[place]];
    ChainedCentre centre{pixel_of(p.x), pixel_of(p.y),  p.panel, p.first_frame,
                         p.end_frame,   numbers[place], kNone};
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

  BB_STEP Neighbours() {
    for (std::uint64_t& key : keys) key = UINT64_MAX;
  }

  BB_STEP static int squared_of(std::uint64_t key) { return static_cast<int>(key >> 48U); }
  BB_STEP static int y_of(std::uint64_t key) { return static_cast<int>(key >> 40U & 255U) - 128; }
  BB_STEP static int x_of(std::uint64_t key) { return static_cast<int>(key >> 32U & 255U) - 128; }

  BB_STEP void offer(int x, int y, std::uint32_t number) {
    const int squared = x * x + y * y;
    if (squared > kReach * kReach) return;
    std::uint64_t key =
        static_cast<std::uint64_t>((squared * 256 + y + 128) * 256 + x + 128) << 32U | number;
    if (key > keys[kMost - 1]) return;
    for (std::uint64_t& held : keys) {
      const std::uint64_t later = larger(held, key);
      held = smaller(held, key);
      key = later;
    }
  }
};

// A team for each window.
struct FindTerritories : PredictionSquares {
  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t window) const {
    const bb_prediction own = predictions[number_at(window)];
    if (frame_at(window) >= end_frame(own)) return;
    const Neighbours neighbours = search(centres[window / windows_each()], frame_at(window));
    Territory& territory = territories[window];
    team.once([&] {
      territory.spacing = spacing_among(neighbours, own.lattice);
      territory.is_doubled = Neighbours::squared_of(neighbours.keys[0]) == 0;
    });
    const FramePanel panel = batch.geometry.panel(own.panel);
    const int centre_x = pixel_of(own.x);
    const int centre_y = pixel_of(own.y);
    team.each(kWindowSize, [&](int row) {
      const int y = row - kWindowReach;
      int first = larger(-kWindowReach, -centre_x);
      int last = smaller(kWindowReach, panel.width() - 1 - centre_x);
      for (const std::uint64_t key : neighbours.keys) {
        if (first <= last && key != UINT64_MAX && Neighbours::squared_of(key) > 0)
          keep_nearer_side(key, y, first, last);
      }
      const bool is_empty = first > last || !panel.contains(0, centre_y + y);
      territory.first[row] = static_cast<std::int8_t>(is_empty ? 1 : first);
      territory.last[row] = static_cast<std::int8_t>(is_empty ? 0 : last);
    });
  }

  // It takes the squares ring by ring, until none can hold anything nearer.
  [[nodiscard]] BB_STEP Neighbours search(const ChainedCentre own, std::uint32_t frame) const {
    Neighbours neighbours;
    const auto search_square = [&](int x, int y) {
      for (std::uint32_t place = head(own, x, y); place != kNone;) {
        const ChainedCentre other = centres[place];
        place = other.next;
        if (other.x >> side_bits == x && other.y >> side_bits == y && other.panel == own.panel &&
            other.first_frame <= frame && frame < other.end_frame && other.number != own.number) {
          neighbours.offer(other.x - own.x, other.y - own.y, other.number);
        }
      }
    };
    for (int ring = 0; (ring - 1) * (1 << side_bits) < Neighbours::kReach; ++ring) {
      for (int y = -ring; y <= ring; ++y) {
        for (int x = -ring; x <= ring; x += y == -ring || y == ring ? 1 : 2 * ring)
          search_square((own.x >> side_bits) + x, (own.y >> side_bits) + y);
      }
      const int searched = ring << side_bits;
      if (Neighbours::squared_of(neighbours.keys[Neighbours::kMost - 1]) <= searched * searched)
        break;
    }
    return neighbours;
  }

  [[nodiscard]] BB_STEP std::uint8_t spacing_among(const Neighbours& neighbours,
                                                   std::uint32_t lattice) const {
    int squared = kUncrowded * kUncrowded / 16;
    for (const std::uint64_t key : neighbours.keys) {
      if (Neighbours::squared_of(key) > 0 && Neighbours::squared_of(key) < squared &&
          predictions[static_cast<std::uint32_t>(key)].lattice == lattice) {
        squared = Neighbours::squared_of(key);
      }
    }
    return static_cast<std::uint8_t>(::sqrt(16.0 * squared));
  }

  // With d the step to the neighbour, pixel p is ours if 2 p.d < d.d.
  BB_STEP static void keep_nearer_side(std::uint64_t key, int y, int& first, int& last) {
    const int across = 2 * Neighbours::x_of(key);
    const int room = Neighbours::squared_of(key) - 1 - 2 * y * Neighbours::y_of(key);
    const auto floored = [&](int divisor) {
      return (room < 0 ? room - divisor + 1 : room) / divisor;
    };
    if (across > 0 && across * last > room) last = floored(across);
    if (across < 0 && across * first > room) first = -floored(-across);
    if (across == 0 && room < 0) last = -kWindowSize;
  }
};

}  // namespace braggbench::ports
