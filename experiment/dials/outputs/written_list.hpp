// The experiment list that goes back into DIALS together with the reflections.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "experiment/dials/outputs/reflection_table.hpp"

namespace braggbench::expt {

// How a .refl file refers to a lattice of the written list.
struct ListedLattice {
  std::int32_t id = 0;  // its position
  std::int32_t imageset_id = 0;
  std::string identifier;
};

struct WrittenList {
  std::string json;
  std::map<const Experiment*, ListedLattice> lattices;
};

// The models of `list`, from which `experiments` were read, with absolute file names and with the
// widths that were used. `gain` replaces those of the panels and of any gain file. DIALS's programs
// fail on a lattice without reflections, so one that has none summed is left out, unless that holds
// for all.
WrittenList make_written_list(const InputFile& list, std::span<const Experiment> experiments,
                              std::span<const Integrated> reflections, std::optional<double> gain);

}  // namespace braggbench::expt
