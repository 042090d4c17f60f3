#include "experiment/nanobragg/step_grids.hpp"

#include <algorithm>
#include <cmath>

#include "support/limits.hpp"

namespace braggbench {
namespace {

std::uint32_t steps_to_cover(double range, double step, std::string_view flag) {
  const double count = std::ceil(range / step);
  limits::require(count, limits::kOrientations, fmt::format("steps of {}", flag));
  return std::max(static_cast<std::uint32_t>(count), 1U);
}

}  // namespace

Grid rotation_grid(const GridFlags& given) {
  const double step = given.step.value_or(0);
  const auto count = static_cast<std::uint32_t>(given.count.value_or(0));
  if (!given.range) {
    if (step > 0) return {step, step, 2};
    if (count > 0) return {1 / kDegreesPerRadian, 1 / kDegreesPerRadian / count, count};
    return {};
  }
  const double range = *given.range;
  if (count > 0) return {range, given.step.value_or(range / count), count};
  if (step > 0) return {range, step, steps_to_cover(range, step, "-phistep")};
  return range > 0 ? Grid{range, range / 2, 2} : Grid{};
}

Grid source_grid(const GridFlags& given) {
  const double step = given.step.value_or(0);
  const auto count = static_cast<std::uint32_t>(given.count.value_or(0));
  if (!given.range) {
    if (step > 0) return {step, step, 2};
    if (count > 0) return {1, 1.0 / count, count};
    return {};
  }
  const double range = *given.range;
  if (range == 0) return {};
  if (step > 0) {
    return {range, step, count > 0 ? count : steps_to_cover(range, step, "-hdivstep or -vdivstep")};
  }
  const std::uint32_t points = std::max(count, 2U);
  return {range, range / (points - 1), points};
}

}  // namespace braggbench
