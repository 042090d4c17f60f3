// Each lattice's predictions in cells: rings about the beam, cut into sectors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "ports/common/algorithms/integration/territories.hpp"

namespace braggbench::ports {

// A lattice's cells come ring by ring. A pool is a set of them that is stacked together.
struct LatticeCells {
  // The pools that a cell tries in turn: itself, with the sectors beside it, its ring, with one
  // and with three rings on either side, and the whole lattice.
  static constexpr int kLevels = 6;
  static constexpr int kMostRings = 12;
  static constexpr int kMostSectors = 8;

  int rings;
  int sectors;
  // In the lists of all lattices.
  std::uint32_t first_ring;
  std::uint32_t first_cell;
  std::uint32_t first_pool;

  void divide(std::uint32_t predictions) {
    constexpr std::uint32_t kLeastInCell = 12;
    rings = predictions == 0
                ? 0
                : std::clamp(static_cast<int>(std::sqrt(predictions / 3.0)), 1, kMostRings);
    const std::uint32_t room = predictions / (kLeastInCell * std::max(rings, 1));
    sectors = room >= kMostSectors ? kMostSectors : room >= 4 ? 4 : 1;
  }

  [[nodiscard]] BB_INLINE int cells() const { return rings * sectors; }
  // With one sector, the first two levels are the third.
  [[nodiscard]] BB_INLINE int pools_on(int level) const {
    if (level < 2) return sectors > 1 ? cells() : 0;
    return level < kLevels - 1 ? rings : smaller(rings, 1);
  }
  [[nodiscard]] BB_INLINE int pools_before(int level) const {
    int count = 0;
    for (int lower = 0; lower < level; ++lower) count += pools_on(lower);
    return count;
  }
  [[nodiscard]] BB_INLINE std::uint32_t pool_of(int cell, int level) const {
    const int within = level < 2 ? cell : level < kLevels - 1 ? cell / sectors : 0;
    return first_pool + pools_before(level) + within;
  }
};

struct Neighbourhoods {
  const LatticeCells* lattices;
  std::uint32_t first_lattice;
  std::uint32_t lattice_count;

  // The lattice that has that ring, cell or pool.
  template <std::uint32_t LatticeCells::*kFirst>
  [[nodiscard]] BB_STEP LatticeCells owner_of(std::uint64_t number) const {
    std::uint32_t first = 0;
    for (std::uint32_t end = lattice_count; end - first > 1;) {
      const std::uint32_t middle = (first + end) / 2;
      (lattices[middle].*kFirst <= number ? first : end) = middle;
    }
    return lattices[first];
  }
};

// A stack lies upright, as the laboratory does, or turns about the beam with each prediction.
inline constexpr int kOrientations = 2;

// Takes an offset in a stack to one on a panel, in steps of 1 / kSteps pixels.
struct StackAxes {
  static constexpr int kShift = 10;
  static constexpr int kSteps = 1 << kShift;

  int xx, xy, yx, yy;

  BB_STEP static StackAxes at(const FramePanel& panel, const bb_prediction& prediction,
                              bool is_turned) {
    const Vec3 fast = as_vec3(panel.fast_step_mm);
    const Vec3 slow = as_vec3(panel.slow_step_mm);
    const Vec3 place_mm = panel.place_mm(prediction.x, prediction.y);
    double across = 0;
    double down = 1;
    const auto follow = [&](Vec3 wanted) {
      const double x = dot(wanted, fast) / length(fast);
      const double y = dot(wanted, slow) / length(slow);
      if (x * x + y * y < 1.1e-6) return;
      across = x / ::sqrt(x * x + y * y);
      down = y / ::sqrt(x * x + y * y);
    };
    follow({0, 1, 0});
    if (is_turned) follow(1 / length(place_mm) * Vec3{-place_mm.y, place_mm.x, 0});
    const double side = dot(cross(fast, slow), place_mm) > 0 ? -1 : 1;
    const double stretch = ::sqrt(length(slow) / length(fast));
    const auto steps = [](double pixels) { return pixel_of(pixels * kSteps + 0.5); };
    return {steps(side * down * stretch), steps(across * stretch), steps(-side * across / stretch),
            steps(down / stretch)};
  }
};

// A prediction's cell, and how it lies in that cell's stacks.
struct Membership {
  std::uint32_t cell;
  StackAxes axes[kOrientations];
};

// Steps for each prediction from `first` on.
struct PlacedPredictions : Neighbourhoods {
  FrameGeometry geometry;
  const bb_prediction* predictions;
  std::uint32_t first;
  // By lattice, and zeroed: the bits of its greatest angle, then those of its least, inverted. Each
  // has several copies, a cache line apart, so that fewer atomic operations wait for each other.
  static constexpr int kSpanCopies = 8;
  static constexpr int kSpanPitch = 16;
  static constexpr std::uint64_t kSpanWords = std::uint64_t{kSpanCopies} * kSpanPitch;
  std::uint64_t* spans;

  BB_STEP static double scattering_angle_rad(Vec3 place_mm) {
    return ::atan2(::sqrt(place_mm.x * place_mm.x + place_mm.y * place_mm.y), -place_mm.z);
  }
  [[nodiscard]] BB_STEP std::uint64_t* span_of(const bb_prediction& prediction,
                                               std::uint64_t copy) const {
    return spans + kSpanWords * (prediction.lattice - first_lattice) + copy * kSpanPitch;
  }
};

template <class Intrinsics>
struct SpanLattices : PlacedPredictions {
  BB_STEP void operator()(std::uint64_t place) const {
    const bb_prediction p = predictions[first + place];
    if (p.first_frame == p.end_frame) return;
    const auto bits =
        bit_cast<std::uint64_t>(scattering_angle_rad(geometry.panel(p.panel).place_mm(p.x, p.y)));
    std::uint64_t* span = span_of(p, place % kSpanCopies);
    Intrinsics::atomic_max(span[0], bits);
    Intrinsics::atomic_max(span[1], ~bits);
  }
};

struct AssignCells : PlacedPredictions {
  Membership* members;  // by prediction

  BB_STEP void operator()(std::uint64_t place) const {
    constexpr double kMargin_rad = 1e-5;
    constexpr double kFirstSector_rad = 0.4;
    const bb_prediction p = predictions[first + place];
    if (p.first_frame == p.end_frame) return;
    const LatticeCells lattice = lattices[p.lattice - first_lattice];
    const FramePanel panel = geometry.panel(p.panel);
    const Vec3 place_mm = panel.place_mm(p.x, p.y);
    const auto greatest = [&](int word) {
      std::uint64_t bits = 0;
      for (int copy = 0; copy < kSpanCopies; ++copy) bits = larger(bits, span_of(p, copy)[word]);
      return bits;
    };
    const auto most = bit_cast<double>(greatest(0));
    const auto least = bit_cast<double>(~greatest(1));
    const double outwards =
        (scattering_angle_rad(place_mm) - least + kMargin_rad) / (most - least + 3 * kMargin_rad);
    const double turns =
        1 + (::atan2(place_mm.y, place_mm.x + 1e-3) - kFirstSector_rad) / (2 * kPi);
    const std::uint32_t cell = lattice.first_cell +
                               static_cast<int>(lattice.rings * outwards) * lattice.sectors +
                               static_cast<int>(lattice.sectors * turns) % lattice.sectors;
    members[first + place] = {cell,
                              {StackAxes::at(panel, p, false), StackAxes::at(panel, p, true)}};
  }
};

}  // namespace braggbench::ports
