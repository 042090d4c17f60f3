// Integration: the reference's masks, each side's predictions, and the rows that are out of bounds.
#include <cstddef>

#include "model/integration.hpp"
#include "reference/integration.hpp"
#include "reports/viewer/frame_sketch.hpp"

namespace braggbench::viewer {
namespace {

constexpr std::size_t kReflectionMembers = sizeof(bb_reflection) / sizeof(double);

FramePlace predicted_place(const bb_prediction& prediction) {
  return {prediction.first_frame, {prediction.panel, prediction.x, prediction.y}};
}

std::vector<FramePlace> wrong_reflections(const Subject& subject, const bb_integration& problem,
                                          const std::vector<reference::Estimate>& expected) {
  const OutputView& found = subject.candidate.outputs.front();
  std::vector<FramePlace> places;
  for (std::size_t row = 0; row < problem.prediction_count; ++row) {
    bool is_right = true;
    for (std::size_t n = row * kReflectionMembers; n < (row + 1) * kReflectionMembers; ++n)
      is_right = is_right && subject.check(found[n], expected[n]).is_right();
    if (!is_right) places.push_back(predicted_place(problem.predictions[row]));
  }
  return places;
}

// Each where the table has shifted it to, if it has a mask.
void mark_predictions(Sketch& sketch, Pane pane, const bb_integration& problem, std::uint32_t frame,
                      const std::function<double(std::uint64_t)>& table) {
  std::vector<Picture::Place> summed;
  std::vector<Picture::Place> discarded;
  for (std::size_t row = 0; row < problem.prediction_count; ++row) {
    const bb_prediction& prediction = problem.predictions[row];
    if (frame < prediction.first_frame || frame >= prediction.end_frame) continue;
    const auto member = [&](std::size_t offset_bytes) {
      return table(row * kReflectionMembers + offset_bytes / sizeof(double));
    };
    Picture::Place place = predicted_place(prediction).place;
    if (member(offsetof(bb_reflection, signal_pixels)) > 0)
      place = {place.panel, member(offsetof(bb_reflection, x)), member(offsetof(bb_reflection, y))};
    const bool is_summed = member(offsetof(bb_reflection, status)) == double{BB_SUMMED};
    (is_summed ? summed : discarded).push_back(place);
  }
  sketch.add_marks(pane, Ink::summed, summed);
  sketch.add_marks(pane, Ink::discarded, discarded);
}

// Returns the frame that it chose.
std::uint32_t draw_reference(FrameSketch& sketch, const Subject& subject,
                             const bb_integration& problem, const FramePlace& typical) {
  using reference::PixelUse;
  const auto table = reference::integrate(problem, subject.rounding());
  const std::uint32_t frame =
      sketch.draw_frame(wrong_reflections(subject, problem, table), typical);
  const std::vector<PixelUse> uses = reference::pixel_uses(problem, frame);
  sketch.add_layer(kReferencePane, [&](std::uint64_t n) {
    if (uses[n] == PixelUse::none) return std::uint8_t{0};
    return level_of(uses[n] == PixelUse::signal ? Ink::signal : Ink::background);
  });
  mark_predictions(sketch, kReferencePane, problem, frame,
                   [&](std::uint64_t n) { return table[n].value; });
  sketch.picture.notes.emplace_back("A port gives only a checksum of each mask, so it shows none.");
  return frame;
}

}  // namespace

Picture draw_reflections(const Subject& subject) {
  const bb_integration& problem = subject.problem.view_as<Integration>();
  FrameSketch sketch(subject, *problem.spot_finding->frames);
  const FramePlace typical =
      problem.prediction_count == 0
          ? FramePlace{}
          : predicted_place(problem.predictions[problem.prediction_count / 2]);
  const std::uint32_t frame = sketch.affords_reference()
                                  ? draw_reference(sketch, subject, problem, typical)
                                  : sketch.draw_frame({}, typical);
  mark_predictions(sketch, kPortPane, problem, frame,
                   [&](std::uint64_t n) { return subject.candidate.outputs.front()[n]; });
  return std::move(sketch.picture);
}

}  // namespace braggbench::viewer
