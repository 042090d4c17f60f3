// The kernel "indexing": one right answer, and the rules that any answer must meet.
// docs/kernels.md states them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/indexing.h"
#include "reference/lattices.hpp"

namespace braggbench::reference {

// The problem must outlive it. Several threads may use it at once.
class Indexing {
 public:
  explicit Indexing(const bb_indexing& problem);

  // A frame's part of the output.
  [[nodiscard]] std::vector<double> solve(std::uint32_t frame) const;
  // Why that part is wrong, or nothing if it is right.
  [[nodiscard]] std::optional<std::string> flaw_of(std::uint32_t frame,
                                                   std::span<const double> answer) const;

 private:
  [[nodiscard]] Spots spots_of(std::uint32_t frame) const;
  [[nodiscard]] std::optional<Lattice> search(const Spots& spots) const;
  [[nodiscard]] std::optional<std::string> flaw_among(std::span<const Lattice> lattices,
                                                      std::size_t number, const Spots& spots) const;
  [[nodiscard]] bool is_clear(const Lattice& lattice, const Spots& left) const;

  const bb_indexing& problem_;
  Basis cell_A_;
  double chance_;
  std::vector<std::uint64_t> first_spots_;
};

}  // namespace braggbench::reference
