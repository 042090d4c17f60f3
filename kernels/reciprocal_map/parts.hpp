// The parts of the kernel "reciprocal_map" that have files of their own, or that "fft" uses too.
#pragma once

#include <array>

#include "model/reciprocal_map.hpp"
#include "validate/kernel.hpp"

namespace braggbench {

GridSize read_grid_size(const Case& source);
// `keys` are allowed in the case beside those of the frames and the grid.
ReciprocalMap map_of_case(const Case& source, std::vector<std::string> keys, InputContext& context);

namespace random {
GridSize draw_grid_size(Draws& draws, std::uint32_t most_voxels);
ReciprocalMap draw_reciprocal_map(Draws& draws);
}  // namespace random

// A grid has at least two voxels along an axis, so its sizes are counted in the steps between them.
inline constexpr std::array kGridSteps{"steps along h", "steps along k", "steps along l"};

// Each point of the output has two parts. name_point(j) words its three numbers.
template <class Reference, class ProblemStruct, class NamePoint>
Oracle grid_oracle(const ProblemStruct& problem, const GridSize& stored,
                   std::span<const char* const> parts, NamePoint name_point) {
  const auto describe = [=](std::uint64_t element) {
    const auto point = static_cast<std::uint32_t>(element / 2);
    return fmt::format("{} {}", parts[element % 2],
                       name_point({point / stored[2] / stored[1], point / stored[2] % stored[1],
                                   point % stored[2]}));
  };
  return {evaluator_of<Reference>(problem), {}, describe, 2 * voxel_count(stored), nullptr, parts};
}

}  // namespace braggbench
