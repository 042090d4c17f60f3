// A lattice's predictions in rings and sectors about the beam, and the profile that each gets.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "reference/profiles.hpp"

namespace braggbench::reference {

struct LearnedShape {
  std::optional<Profile> profile;
  Orientation orientation = Orientation::upright;
  double windows = 0;  // that it was learned from
  Ties ties;
};

class Neighbourhoods {
 public:
  // `numbers` are those of all the lattice's predictions that have a frame.
  Neighbourhoods(const bb_integration& problem, const std::vector<std::uint32_t>& numbers);

  void add(std::uint32_t number, const Window& window);

  // Once all windows are added.
  LearnedShape shape_of(std::uint32_t number);
  // The distance between close neighbours in its ring, if a still is crowded there.
  [[nodiscard]] std::optional<double> spacing_at(std::uint32_t number) const;

 private:
  struct Cell {
    int ring;
    int sector;
  };
  struct Reach {
    int rings;
    int sectors;
  };

  const LearnedShape& pooled(Cell cell, Reach reach);

  bool is_sweep_;
  int rings_;
  int sectors_;
  Ties ties_;
  std::map<std::uint32_t, Cell> cells_;              // by prediction
  std::vector<std::array<Stack, 2>> stacks_;         // by ring and sector, then orientation
  std::vector<std::vector<double>> spacings_;        // by ring, one for each window
  std::map<std::vector<int>, LearnedShape> shapes_;  // by the stacks that were pooled
};

}  // namespace braggbench::reference
