// The sum of the pixels round the predictions of each cell, in which their spots' shape shows.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/integration/neighbourhoods.hpp"

namespace braggbench::ports {

inline constexpr int kStackBins = kWindowSize * kWindowSize;
inline constexpr int kBinsInCell = kOrientations * kStackBins;

struct alignas(16) Bin {
  double sum;
  double count;

  BB_STEP Bin operator+(Bin other) const { return {sum + other.sum, count + other.count}; }
};

// Sums over windows.
struct Tally {
  double windows;
  double variance;
  double peak_photons;
};

struct Stacks : Neighbourhoods {
  Bin* cells;  // kBinsInCell for each
  Bin* rings;  // likewise, each with all the rings inside it
  Tally* tallies;
  std::uint64_t* spacings;  // for each ring, how many windows have each from 0 to kUncrowded
};

// For each bin of each ring.
struct SumSectors : Stacks {
  BB_STEP void operator()(std::uint64_t number) const {
    const std::uint64_t ring = number / kBinsInCell;
    const LatticeCells lattice = owner_of<&LatticeCells::first_ring>(ring);
    const std::uint64_t first = lattice.first_cell + (ring - lattice.first_ring) * lattice.sectors;
    Bin total{};
    UnrolledLanes<LatticeCells::kMostSectors>::each([&](int sector) {
      if (sector < lattice.sectors)
        total = total + cells[(first + sector) * kBinsInCell + number % kBinsInCell];
    });
    rings[number] = total;
  }
};

// For each bin of each lattice. It adds to each ring those inside it.
struct SumRings : Stacks {
  BB_STEP void operator()(std::uint64_t number) const {
    using Rings = UnrolledLanes<LatticeCells::kMostRings>;
    const LatticeCells lattice = lattices[number / kBinsInCell];
    const auto bin_of = [&](int ring) -> Bin& {
      return rings[std::uint64_t{lattice.first_ring + ring} * kBinsInCell + number % kBinsInCell];
    };
    // All are read before any is written, so that the loads overlap.
    PerLane<Rings, Bin> own;
    Rings::each([&](int ring) { own[ring] = ring < lattice.rings ? bin_of(ring) : Bin{}; });
    Bin total{};
    Rings::each([&](int ring) {
      total = total + own[ring];
      if (ring < lattice.rings) bin_of(ring) = total;
    });
  }
};

}  // namespace braggbench::ports
