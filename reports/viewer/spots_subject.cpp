// Spot finding: strong pixels and centroids, and those that the port missed or made up.
#include <algorithm>
#include <iterator>

#include "model/spot_finding.hpp"
#include "reports/viewer/frame_sketch.hpp"

namespace braggbench::viewer {
namespace {

constexpr std::size_t kPixelMembers = sizeof(bb_strong_pixel) / sizeof(std::uint32_t);
constexpr std::size_t kSpotMembers = sizeof(bb_spot) / sizeof(double);

// One output, from the port or from the reference.
struct Column {
  std::uint64_t length = 0;
  Evaluator at;
};

Column column_of(const OutputView& output) {
  return {output.layout.count,
          [&output](std::uint64_t n) { return reference::Estimate::exact(output[n]); }};
}

using StrongPixels = std::vector<std::pair<std::uint32_t, std::uint32_t>>;  // frame, element

// Both outputs. A wrong port's rows may name no pixel or panel of the problem.
struct Findings {
  Findings(const bb_frames& frames, Column pixel_table, Column spot_table)
      : pixels(std::move(pixel_table)), spots(std::move(spot_table)) {
    for (std::uint64_t n = 0; n + kPixelMembers <= pixels.length; n += kPixelMembers) {
      const std::uint32_t frame = index_below(pixels.at(n).value, frames.frame_count);
      const std::uint32_t element = index_below(pixels.at(n + 1).value, frames.pixel_count);
      if (frame < frames.frame_count && element < frames.pixel_count)
        strong.emplace_back(frame, element);
    }
    std::sort(strong.begin(), strong.end());
    // A bb_spot starts with its panel, x, y and z, of which z counts frames.
    for (std::uint64_t n = 0; n + kSpotMembers <= spots.length; n += kSpotMembers) {
      centroids.push_back({index_below(spots.at(n + 3).value, frames.frame_count),
                           {index_below(spots.at(n).value, frames.panel_count),
                            spots.at(n + 1).value, spots.at(n + 2).value}});
    }
  }

  Column pixels;
  Column spots;
  StrongPixels strong;  // sorted, as the reference's rows are
  std::vector<FramePlace> centroids;
};

Findings reference_findings(const Subject& subject, const bb_frames& frames) {
  const std::vector<Oracle> oracles = subject.problem.oracles();
  const auto column = [&](const Oracle& oracle) {
    return Column{oracle.length.value_or(0), oracle.evaluator(subject.rounding())};
  };
  return {frames, column(oracles.at(0)), column(oracles.at(1))};
}

// Of the reference's table. If the lengths differ, rows after the first wrong one have only moved.
std::vector<std::uint64_t> wrong_rows(const Subject& subject, const Column& expected,
                                      const Column& found, std::size_t members) {
  std::vector<std::uint64_t> rows;
  for (std::uint64_t n = 0; n < expected.length; ++n) {
    if (n < found.length && subject.check(found.at(n).value, expected.at(n)).is_right()) continue;
    if (rows.empty() || rows.back() != n / members) rows.push_back(n / members);
    if (found.length != expected.length) break;
  }
  return rows;
}

// Other strong pixels make other spots, and other spots give the pixels other labels. So only the
// first of these that differs is marked.
std::vector<FramePlace> wrong_places(const Subject& subject, const Sketch& sketch,
                                     const Findings& expected, const Findings& found) {
  std::vector<FramePlace> places;
  StrongPixels differing;
  std::set_symmetric_difference(expected.strong.begin(), expected.strong.end(),
                                found.strong.begin(), found.strong.end(),
                                std::back_inserter(differing));
  if (differing.empty()) {
    for (const std::uint64_t row : wrong_rows(subject, expected.spots, found.spots, kSpotMembers))
      places.push_back(expected.centroids.at(row));
    if (!places.empty()) return places;
    for (const auto row : wrong_rows(subject, expected.pixels, found.pixels, kPixelMembers))
      differing.push_back(expected.strong.at(row));
  }
  for (const auto& [frame, element] : differing)
    places.push_back({frame, sketch.place_of(element)});
  return places;
}

// Returns which pixels of the frame are strong.
std::vector<bool> draw_findings(Sketch& sketch, Pane pane, const Findings& findings,
                                const bb_frames& frames, std::uint32_t frame) {
  std::vector<bool> is_strong(frames.pixel_count);
  for (const auto& [its_frame, element] : findings.strong) {
    if (its_frame == frame) is_strong[element] = true;
  }
  sketch.add_layer(pane, [&](std::uint64_t n) { return is_strong[n] ? level_of(Ink::strong) : 0; });
  std::vector<Picture::Place> centroids;
  for (const FramePlace& centroid : findings.centroids) {
    if (centroid.frame == frame) centroids.push_back(centroid.place);
  }
  sketch.add_marks(pane, Ink::spot, centroids);
  return is_strong;
}

}  // namespace

Picture draw_spots(const Subject& subject) {
  const bb_frames& frames = *subject.problem.view_as<SpotFinding>().frames;
  FrameSketch sketch(subject, frames);
  const std::vector<OutputView>& outputs = subject.candidate.outputs;
  const Findings found(frames, column_of(outputs.at(0)), column_of(outputs.at(1)));
  FramePlace typical;
  if (!found.strong.empty()) {
    const auto [frame, element] = found.strong[found.strong.size() / 2];
    typical = {frame, sketch.place_of(element)};
  }
  if (!sketch.affords_reference()) {
    draw_findings(sketch, kPortPane, found, frames, sketch.draw_frame({}, typical));
    return std::move(sketch.picture);
  }

  const Findings expected = reference_findings(subject, frames);
  const std::uint32_t frame =
      sketch.draw_frame(wrong_places(subject, sketch, expected, found), typical);
  const std::vector<bool> is_due = draw_findings(sketch, kReferencePane, expected, frames, frame);
  const std::vector<bool> is_found = draw_findings(sketch, kPortPane, found, frames, frame);
  sketch.add_layer(kDifferencePane, [&](std::uint64_t n) {
    return is_due[n] == is_found[n] ? 0 : level_of(is_due[n] ? Ink::missed : Ink::extra);
  });
  return std::move(sketch.picture);
}

}  // namespace braggbench::viewer
