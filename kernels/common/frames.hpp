// What the kernels that analyse frames share.
#pragma once

#include <array>

#include "kernels/common/operation_counts.hpp"
#include "kernels/common/variation.hpp"
#include "model/integration.hpp"
#include "validate/kernel.hpp"

namespace braggbench {

// Spot finding and a map take their frames from these too, and leave out the predictions.
Integration integration_of_case(const Case& source, InputContext& context);
namespace random {
Integration draw_integration(Draws& draws);
}  // namespace random
// The ways to make the frames smaller or plainer. The predictions follow them.
Simplifications<Integration> frame_simplifications(const SpotFinding& search);

template <class Fields>
void describe_flag(const Fields& fields, const char* name, bool& flag) {
  std::uint32_t number = flag ? 1 : 0;
  fields.field(name, number);
  flag = number != 0;
}

template <class Fields>
void describe_fields(const Fields& fields, Frames& data) {
  using hdf5::column;
  using Panel = bb_frame_panel;
  fields.table(
      "panels", data.layout.panels, column("origin_mm", &Panel::origin_mm),
      column("fast_step_mm", &Panel::fast_step_mm), column("slow_step_mm", &Panel::slow_step_mm),
      column("first_pixel", &Panel::first_pixel), column("fast_count", &Panel::fast_count),
      column("slow_count", &Panel::slow_count), column("least_trusted", &Panel::least_trusted),
      column("most_trusted", &Panel::most_trusted));
  fields.field("frame_count", data.layout.frame_count);
  describe_flag(fields, "is_sweep", data.layout.is_sweep);
  describe_flag(fields, "is_streamed", data.is_streamed);
  fields.list("pixels", data.pixels);
}

template <class Fields>
void describe_fields(const Fields& fields, SpotFinding& data) {
  describe_fields(fields.group("frames"), data.frames);
  SpotCriteria& criteria = data.criteria;
  fields.field("gain", criteria.gain);
  fields.field("background_sigmas", criteria.background_sigmas);
  fields.field("strong_sigmas", criteria.strong_sigmas);
  fields.field("global_threshold", criteria.global_threshold);
  fields.field("half_width", criteria.half_width);
  fields.field("min_count", criteria.min_count);
  fields.field("min_spot_size", criteria.min_spot_size);
  fields.field("max_spot_size", criteria.max_spot_size);
}

Frames copy_of(const bb_frames& view);
SpotFinding copy_of(const bb_spot_finding& view);
void add_inputs(const bb_frames& frames, ProblemInputs& inputs);
void add_inputs(const bb_spot_finding& problem, ProblemInputs& inputs);
void vary_frames(Frames& frames, const Variation& variation);
void vary_search(SpotFinding& search, const Variation& variation);

// Streamed frames cross the link once for each reading.
bb_operations frame_work(const Frames& frames, int readings);
// The same frames with every pixel masked, so that nothing is summed.
Frames all_masked(Frames frames);

// For an output that is a table. solve(rounding) returns all of its estimates, row by row.
template <class Solve, std::size_t kColumns>
Oracle table_oracle(const Solve& solve, std::size_t row_count, const char* row_name,
                    const std::array<const char*, kColumns>& columns) {
  const auto evaluator = [solve](const reference::Rounding& rounding) -> Evaluator {
    return [table = solve(rounding)](std::uint64_t element) { return table[element]; };
  };
  const auto describe = [row_name, columns](std::uint64_t element) {
    return fmt::format("{} of {} {}", columns[element % kColumns], row_name, element / kColumns);
  };
  return {evaluator, {}, describe, row_count * kColumns, nullptr, columns};
}

}  // namespace braggbench
