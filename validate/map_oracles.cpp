#include "validate/map_oracles.hpp"

#include <fmt/core.h>

#include "model/fft.hpp"
#include "model/reciprocal_map.hpp"
#include "reference/fft.hpp"
#include "reference/reciprocal_map.hpp"

namespace braggbench {
namespace {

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

}  // namespace

std::vector<Oracle> reciprocal_map_oracles(const Problem& problem) {
  static constexpr std::array kParts{"counts", "hits"};
  const auto& map = dynamic_cast<const ReciprocalMapProblem&>(problem);
  const auto name_voxel = [shape = map.geometry().shape](const GridSize& stored) {
    const auto index = [&](int axis) {
      const double size = shape.size.at(axis);
      const double j = stored.at(axis);
      return (j < size / 2 ? j : j - size) / shape.voxels_per_index;
    };
    return fmt::format("at hkl ({:g}, {:g}, {:g})", index(0), index(1), index(2));
  };
  return {grid_oracle<reference::ReciprocalMap>(map.view(), map.size(), kParts, name_voxel)};
}

std::vector<Oracle> fft_oracles(const Problem& problem) {
  static constexpr std::array kParts{"Re", "Im"};
  const bb_fft& view = dynamic_cast<const FftProblem&>(problem).view();
  return {grid_oracle<reference::DirectTransform>(
      view, {view.size[0], view.size[1], view.size[2] / 2 + 1}, kParts,
      [](const GridSize& m) { return fmt::format("P({}, {}, {})", m[0], m[1], m[2]); })};
}

}  // namespace braggbench
