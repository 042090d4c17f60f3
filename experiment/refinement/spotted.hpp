// A still or a sweep with its spots, and with the lattices that have been found among them.
#pragma once

#include "experiment/dials/lists/captures.hpp"
#include "experiment/refinement/sightings.hpp"
#include "formats/refl_table.hpp"

namespace braggbench::expt {

struct IndexedSpot {
  std::size_t spot;
  Vector3d index;
  Foreseen foreseen;
};

struct FoundLattice {
  [[nodiscard]] double rmsd_px() const {
    double sum = 0;
    for (const IndexedSpot& one : spots) sum += one.foreseen.miss.head<2>().squaredNorm();
    return std::sqrt(sum / static_cast<double>(spots.size()));
  }

  Crystal crystal;  // with its axes as a list holds them
  std::vector<IndexedSpot> spots;
};

struct Spotted {
  Capture capture;
  ReflTable table;  // a row for each spot
  std::vector<Spot> spots;
  std::vector<FoundLattice> lattices{};
};

}  // namespace braggbench::expt
