// The grid of a gridded sum: the cheapest one whose error stays within the direct sum's bound.
// docs/kernels.md gives the method and the budget of errors.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "ports/common/algorithms/gridded_sum/survey.hpp"

namespace braggbench::ports {

// A blob is one placed atom's density. None reaches further than this from its centre, in steps.
inline constexpr int kMostBlobReach = 96;

// The widths of the window that interpolates between the points of the transform.
inline constexpr std::array<int, 4> kWindowWidths{10, 12, 16, 18};

// Whole numbers along the grid's axes, of which the last is the fastest in memory.
struct Steps {
  int along[3];

  BB_INLINE int& operator[](int axis) { return along[axis]; }
  BB_INLINE int operator[](int axis) const { return along[axis]; }
  [[nodiscard]] BB_INLINE std::uint64_t volume() const {
    return static_cast<std::uint64_t>(along[0]) * along[1] * along[2];
  }
};

struct StepBlock {
  Steps first;
  Steps count;
};

// Whether lines along the middle axis are centred on different rows of a Gaussian.
BB_INLINE bool is_sheared(const Mat3& covariance) {
  const Vec3 middle = covariance.y;
  return middle.x * middle.x / covariance.x.x + middle.z * middle.z / covariance.z.z >
         1e-30 * middle.y;
}

struct GridGoal {
  bool is_mixed;
  bool is_on_gpu;
};

struct GridPlan {
  // From a Cartesian position to steps, and from an index to cycles per step.
  std::vector<Placement> placements;
  Mat3 to_cycles;
  Vec3 period;  // in steps, on the axes along which positions are moved into one cell; else 0

  // A blob is a sum of Gaussians, whose covariance in steps is this times their B.
  Mat3 covariance_per_A2;
  double blur_A2;  // added to every B, and may be negative
  double cutoff;   // a blob ends where its widest Gaussian has fallen to exp(-cutoff)
  Steps reach;     // of the widest blob
  double most_density;
  bool has_imaginary_part;

  StepBlock box;     // holds all blobs
  Steps size;        // of the transform, in which the box wraps round
  StepBlock crop;    // the part of the transform that the indices need
  int window_width;  // 0 for whole indices, which need no interpolation
  double window_beta;
  bool applies_symmetry_last;

  double blob_points;  // in all, for the real part
  double cost_terms;   // the time, in terms of the direct sum

  // At most, on a CPU.
  [[nodiscard]] double memory_bytes() const {
    const Steps planes{{size[0], crop.count[1], crop.count[2]}};
    return static_cast<double>(8 * box.count.volume() +
                               16 * (planes.volume() + crop.count.volume()));
  }
};

// Nothing if no grid of a bearable size is accurate enough.
std::optional<GridPlan> plan_grid(const bb_direct_sum& problem, GridGoal goal,
                                  const Surveyor& surveyor);
// For a problem whose arrays are on the host.
std::optional<GridPlan> plan_grid(const bb_direct_sum& problem, GridGoal goal);

// The terms of the direct sum for one index.
inline double terms_of(const bb_direct_sum& problem) {
  return 1.0 * problem.atom_count * problem.copy_count * problem.symmetry_count;
}

}  // namespace braggbench::ports
