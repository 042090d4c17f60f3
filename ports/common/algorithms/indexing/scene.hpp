// What the steps of indexing share: the frames of a batch, and the state of each one's search.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/indexing/plan.hpp"
#include "ports/common/arithmetic/elementary.hpp"
#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports {

inline constexpr int kSearchedSpots = 256;
inline constexpr int kSharesOfSphere = 48;
inline constexpr int kTurnedVectors = 24;
inline constexpr int kTurnedScales = 3;
inline constexpr int kTurnedCells = kTurnedVectors * kTurnedScales;
inline constexpr int kFittedCells = 8;

struct alignas(16) FloatSpot {
  float x;
  float y;
  float z;

  [[nodiscard]] BB_INLINE Vec3 widened() const { return {x, y, z}; }
};

// Trials, each with a score that is higher for a better one, and 0 or less for a useless one.
template <class Trial, int kCount, int kKept>
struct Shortlist {
  Trial trials[kCount];
  float scores[kCount];
  int best[kKept];  // their places, in order

  BB_STEP void rank(int place, int count) {
    int ahead = 0;
    for (int other = 0; other < count; ++other) {
      ahead += static_cast<int>(scores[other] > scores[place]) +
               static_cast<int>(scores[other] == scores[place] && other < place);
    }
    if (ahead < kKept) best[ahead] = place;
  }
};

struct FrameSearch {
  int found;       // lattices, so far
  int left_count;  // of the spots that none of them claims
  int spot_count;  // of those that are searched, and 0 once the frame is finished
  FloatSpot spots_per_A[kSearchedSpots];
  // The spots spread least along the last of these rows, which is about the beam for a still.
  Mat3 axes;
  // The spacing of trial vectors across that row and along it.
  double step_A;
  double thin_step_A;

  Shortlist<Vec3, kMostSoughtVectors * kSharesOfSphere, kTurnedVectors> vectors_A;
  Shortlist<Mat3, kTurnedCells, kFittedCells> cells_A;
  Shortlist<Mat3, kFittedCells, 1> fits_A;
};

// The spots of one frame, and for each whether no lattice has claimed it yet.
struct FrameSpots {
  const Vec3* per_A;
  std::uint8_t* is_left;
  int count;
};

struct IndexingScene {
  IndexingPlan plan;
  const Vec3* spots_per_A;
  std::uint8_t* is_left;
  // These three start at the batch's first frame.
  const std::uint64_t* first_spots;  // of each frame, and the end of the last
  FrameSearch* searches;
  Mat3* lattices_A;

  [[nodiscard]] BB_INLINE FrameSpots spots_of(std::uint64_t frame) const {
    const std::uint64_t first = first_spots[frame];
    return {spots_per_A + first, is_left + first, static_cast<int>(first_spots[frame + 1] - first)};
  }
};

// From the nearest whole number, for |x| under 2^22.
BB_INLINE float miss_of(float x) {
  constexpr float kShift = 0x1.8p23F;
  return x - ((x + kShift) - kShift);
}

BB_INLINE Mat3 outer(Vec3 column, Vec3 row) {
  return {column.x * row, column.y * row, column.z * row};
}

BB_INLINE Mat3 diagonal(double value) { return {{value, 0, 0}, {0, value, 0}, {0, 0, value}}; }

BB_INLINE double squared_norm(const Mat3& m) {
  return dot(m.x, m.x) + dot(m.y, m.y) + dot(m.z, m.z);
}

BB_INLINE Vec3 normalised(Vec3 v) { return inverse_sqrt(dot(v, v)) * v; }

// One of the unit vectors at a right angle to a unit vector. It lies towards the first of the axes,
// if it can, so that turning all spots together turns the whole search with them.
BB_INLINE Vec3 across(Vec3 unit, const Mat3& axes) {
  const Vec3 towards = ::fabs(dot(unit, axes.x)) < 0.9 ? axes.x : axes.y;
  return normalised(towards - dot(towards, unit) * unit);
}

struct TrialLattice {
  BB_INLINE explicit TrialLattice(const Mat3& axes_A)
      : basis_A(axes_A), reciprocal_per_A(inverse(axes_A)) {}

  [[nodiscard]] BB_INLINE Vec3 node_per_A(Vec3 spot_per_A) const {
    const Vec3 index = basis_A * spot_per_A;
    return reciprocal_per_A * Vec3{index.x - split(index.x).remainder,
                                   index.y - split(index.y).remainder,
                                   index.z - split(index.z).remainder};
  }

  // The node at the origin does not count.
  [[nodiscard]] BB_INLINE bool is_within(Vec3 spot_per_A, double reach_per_A) const {
    const Vec3 node = node_per_A(spot_per_A);
    const Vec3 miss = spot_per_A - node;
    return dot(miss, miss) <= reach_per_A * reach_per_A && dot(node, node) > 0;
  }

  Mat3 basis_A;
  Mat3 reciprocal_per_A;
};

// k ln(k / np) + (n - k) ln((n - k) / (n - np))
BB_INLINE double evidence_of(double indexed, double spots, double chance) {
  if (indexed <= spots * chance) return 0;
  const double others = spots - indexed;
  return indexed * ::log(indexed / (spots * chance)) +
         (others > 0 ? others * ::log(others / (spots - spots * chance)) : 0);
}

// Calls add(number), which returns a double, for each number under `count`.
template <class Team, class Add>
BB_STEP double total_over(Team& team, int count, const Add& add) {
  struct Total {
    double value;
  };
  return team.template sum<Total>(count, [&](Total& total, int n) { total.value += add(n); }).value;
}

}  // namespace braggbench::ports
