// The steps that add windows to their cells' stacks.
#pragma once

#include <cstdint>
#include <vector>

#include "ports/common/algorithms/integration/windows.hpp"

namespace braggbench::ports {

// For each bin of each cell. It also sets up all else that the stacks start from.
struct StartStacks : Stacks {
  static constexpr std::uint32_t kMostLatticesCarried = 4;

  std::uint64_t* spans;
  std::uint32_t* heads;
  std::uint64_t cell_count;
  std::uint64_t spacing_count;
  // A few lattices travel with the step, which is quicker than a copy. Otherwise the room is null.
  LatticeCells* room_for_lattices;
  LatticeCells carried[kMostLatticesCarried];

  BB_STEP void operator()(std::uint64_t number) const {
    if (number < cell_count * kBinsInCell) cells[number] = {};
    if (number < cell_count) tallies[number] = {};
    if (number < cell_count * CellLists::kInCell) heads[number] = kNone;
    if (number < spacing_count) spacings[number] = 0;
    if (number < PlacedPredictions::kSpanWords * lattice_count) spans[number] = 0;
    if (number < lattice_count && room_for_lattices != nullptr)
      room_for_lattices[number] = carried[number];
  }
};

// One of each pair of opposite offsets within kWindowReach. They come in bands of four rows, column
// by column, so that neighbours in the list are near each other however a stack is turned.
inline std::vector<PixelOffset> stack_offsets() {
  std::vector<PixelOffset> offsets;
  for (int top = -kWindowReach; top <= 0; top += 4) {
    for (std::int16_t x = -kWindowReach; x <= kWindowReach; ++x) {
      for (int y = top; y < top + 4; ++y) {
        if ((y < 0 || (y == 0 && x <= 0)) && x * x + y * y <= kWindowReach * kWindowReach)
          offsets.push_back({x, static_cast<std::int16_t>(y)});
      }
    }
  }
  return offsets;
}

// A team for each group of those offsets in each cell, and one more for the cell's tally. A member
// takes one list and one offset, with its opposite, in both orientations.
struct StackWindows : Stacks {
  static constexpr int kOffsets = 1061;
  static constexpr int kMembers = 32;
  static constexpr int kGroup = kMembers / CellLists::kInCell;
  static constexpr int kInCell = (kOffsets - 1) / kGroup + 2;
  using Bins = UnrolledLanes<2 * kOrientations>;

  CellLists lists;
  const Territory* territories;
  const PixelOffset* offsets;
  std::uint64_t cell_count;

  // In whole numbers, a sum does not depend on the order of the list.
  struct WholeSums {
    static constexpr double kUnit = 0x1p44;
    static constexpr int kMostWindows = 1 << 18;

    std::int64_t sums[Bins::kCount];
    int counts[Bins::kCount];
  };

  using ListSums = PerLane<Bins, Bin>;
  static constexpr int kScratchWords = kMembers * sizeof(ListSums) / sizeof(std::uint64_t);

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t number) const {
    // Outer cells hold the most windows, so they start first.
    const std::uint64_t cell = cell_count - 1 - number / kInCell;
    const int first = static_cast<int>(number % kInCell) * kGroup;
    if (first >= kOffsets) return team.once([&] { add_to_tally(cell); });
    auto* const of_members = reinterpret_cast<double*>(team.scratch());
    team.each(kMembers, [&](int member) {
      const ListSums sums = sum_list(lists.heads[cell * CellLists::kInCell + member / kGroup],
                                     offsets[smaller(first + member % kGroup, kOffsets - 1)]);
      Bins::each([&](int n) {
        of_members[2 * n * kMembers + member] = sums[n].sum;
        of_members[(2 * n + 1) * kMembers + member] = sums[n].count;
      });
    });
    team.each(Bins::kCount * kGroup, [&](int entry) {
      const int n = entry / kGroup;
      if (first + entry % kGroup >= kOffsets) return;
      const PixelOffset offset = offsets[first + entry % kGroup];
      const int from_centre = (n % 2 == 1 ? -1 : 1) * (offset.y * kWindowSize + offset.x);
      if (n % 2 == 1 && from_centre == 0) return;
      Bin& held = cells[cell * kBinsInCell + n / 2 * kStackBins + kStackBins / 2 + from_centre];
      Bin total = held;
      for (int member = entry % kGroup; member < kMembers; member += kGroup)
        total = total + Bin{of_members[2 * n * kMembers + member],
                            of_members[(2 * n + 1) * kMembers + member]};
      held = total;
    });
  }

  [[nodiscard]] BB_STEP ListSums sum_list(std::uint32_t place, PixelOffset offset) const {
    ListSums sums{};
    while (place != kNone) {
      WholeSums whole{};
      for (int taken = 0; place != kNone && taken < WholeSums::kMostWindows; ++taken) {
        const Window window = lists.windows[place];
        add_window(window, territories[place], offset, whole);
        place = window.next;
      }
      Bins::each([&](int n) {
        sums[n] = sums[n] +
                  Bin{static_cast<double>(whole.sums[n]) / WholeSums::kUnit, 1.0 * whole.counts[n]};
      });
    }
    return sums;
  }

  BB_STEP static void add_window(const Window& window, const Territory& territory,
                                 PixelOffset offset, WholeSums& whole) {
    Bins::each([&](int n) {
      const StackAxes axes = window.axes[n / 2];
      const int sign = n % 2 == 1 ? -1 : 1;
      const std::int32_t value = window.read(
          territory,
          (window.within_x + sign * (axes.xx * offset.x + axes.xy * offset.y)) >> StackAxes::kShift,
          (window.within_y + sign * (axes.yx * offset.x + axes.yy * offset.y)) >>
              StackAxes::kShift);
      const bool counts = value != BB_MASKED_PIXEL;
      const double scaled = (value - window.level) * window.inverse_scale;
      const double held = ::fabs(scaled) < 1 ? scaled : ::copysign(1.0, scaled);
      whole.sums[n] += static_cast<std::int64_t>(held * (counts ? WholeSums::kUnit : 0));
      whole.counts[n] += int{counts};
    });
  }

  BB_STEP void add_to_tally(std::uint64_t cell) const {
    Tally tally = tallies[cell];
    for (int list = 0; list < CellLists::kInCell; ++list) {
      for (std::uint32_t place = lists.heads[cell * CellLists::kInCell + list]; place != kNone;
           place = lists.windows[place].next) {
        const Window& window = lists.windows[place];
        tally = {tally.windows + 1, tally.variance + window.variance,
                 tally.peak_photons + window.peak_photons};
      }
    }
    tallies[cell] = tally;
  }
};

}  // namespace braggbench::ports
