// Simulation and background: the difference is each pixel's error as a share of its bound.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>

#include <fmt/core.h>

#include "reports/viewer/sketch.hpp"
#include "reports/viewer/subjects.hpp"
#include "support/parallel.hpp"

namespace braggbench::viewer {
namespace {

constexpr double kMostReferencePixels = 5e6;  // for the memory's sake
constexpr std::size_t kMostRingedPixels = 100;

struct JudgedPixel {
  double expected = 0;
  Ink error = Ink::not_a_number;
};

std::vector<bb_frame_panel> as_frame_panels(const bb_detector& detector) {
  std::vector<bb_frame_panel> panels;
  for (const bb_panel& panel : std::span(detector.panels, detector.panel_count)) {
    bb_frame_panel& flat = panels.emplace_back();
    flat.first_pixel = panel.first_pixel;
    flat.fast_count = panel.fast_count;
    flat.slow_count = panel.slow_count;
    for (int axis = 0; axis < 3; ++axis) {
      flat.origin_mm[axis] = 1e3 * panel.origin_m[axis];
      flat.fast_step_mm[axis] = 1e3 * panel.pixel_size_m * panel.fast[axis];
      flat.slow_step_mm[axis] = 1e3 * panel.pixel_size_m * panel.slow[axis];
    }
  }
  return panels;
}

// The pixel that the verdict names, so that the picture shows what its caption speaks of.
std::optional<Picture::Place> pixel_named_in(const std::string& reason, const Picture& picture) {
  const std::size_t start = reason.find("pixel (");
  unsigned x = 0;
  unsigned y = 0;
  unsigned panel = 0;
  if (start == std::string::npos ||
      // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the judge wrote them
      std::sscanf(&reason[start], "pixel (%u, %u) of panel %u", &x, &y, &panel) < 2 ||
      panel >= picture.panels.size()) {
    return std::nullopt;
  }
  return Picture::Place{panel, x + 0.5, y + 0.5};
}

std::uint64_t brightest_pixel(const OutputView& image) {
  std::uint64_t brightest = 0;
  for (std::uint64_t element = 1; element < image.layout.count; ++element) {
    if (image[element] > image[brightest]) brightest = element;
  }
  return brightest;
}

Ink error_ink(const CheckedElement& pixel) {
  if (!std::isfinite(pixel.found)) return Ink::not_a_number;
  const double share = pixel.share_of_bound();
  if (pixel.is_right()) {
    if (share <= 1e-2) return share <= 1e-3 ? Ink::within_thousandth : Ink::within_hundredth;
    return share <= 0.1 ? Ink::within_tenth : Ink::within_bound;
  }
  if (share <= 1e3) return share <= 10 ? Ink::over_bound : Ink::over_tenfold;
  return share <= 1e6 ? Ink::over_thousandfold : Ink::over_millionfold;
}

std::vector<JudgedPixel> judge_pixels(const Subject& subject, const Elements& elements) {
  const Oracle oracle = subject.problem.oracles().front();
  const Evaluator evaluate = oracle.evaluator(subject.rounding());
  const OutputView& image = subject.candidate.outputs.front();
  std::vector<JudgedPixel> judged(elements.size());
  in_parallel(elements.size(), 16, [&](std::uint64_t n, std::size_t) {
    const reference::Estimate expected = evaluate(elements[n]);
    judged[n] = {expected.value, error_ink(subject.check(image[elements[n]], expected))};
  });
  return judged;
}

// From the reference's values, so that a port's stray one cannot wash out the rest. Where those are
// only a window's, it widens to take in most of the port's.
Picture::GreyScale image_scale(const std::vector<JudgedPixel>& judged, const OutputView& image) {
  constexpr double kWidestRange = 1e7;
  constexpr std::uint64_t kSampled = 100'000;
  std::vector<double> values;
  const auto add = [&](double value) {
    if (value > 0 && std::isfinite(value)) values.push_back(value);
  };
  for (const JudgedPixel& pixel : judged) add(pixel.expected);
  double most = values.empty() ? 0 : *std::max_element(values.begin(), values.end());
  const std::uint64_t count = image.layout.count;
  if (judged.size() < count || values.empty()) {
    for (std::uint64_t n = 0; n < count; n += 1 + count / kSampled) add(image[n]);
  }
  if (values.empty()) return {};
  const auto quantile = [&](double share) {
    const auto nth = values.begin() + static_cast<std::ptrdiff_t>(share * (values.size() - 1));
    std::nth_element(values.begin(), nth, values.end());
    return *nth;
  };
  most = std::max(most, quantile(0.999));
  const double least = std::min(std::max(quantile(0.02), most / kWidestRange), most / 2);
  return {least, most, least > 0};
}

void note_wrong_pixels(Sketch& sketch, const Elements& elements,
                       const std::vector<JudgedPixel>& judged) {
  std::vector<Picture::Place> rings;
  std::size_t wrong = 0;
  for (std::size_t n = 0; n < elements.size(); ++n) {
    if (judged[n].error > Ink::within_bound && ++wrong <= kMostRingedPixels)
      rings.push_back(sketch.place_of(elements[n]));
  }
  if (wrong <= kMostRingedPixels) sketch.add_marks(kDifferencePane, Ink::wrong, rings);
  sketch.picture.notes.push_back(fmt::format(
      "Out of bounds: {} of the {} pixels that are compared here.", wrong, elements.size()));
}

// Those that the reference is to compute, in order.
Elements choose_pixels(const Subject& subject, Sketch& sketch) {
  const OutputView& image = subject.candidate.outputs.front();
  const std::optional<Picture::Place> named =
      pixel_named_in(subject.verdict.reason, sketch.picture);
  const Picture::Place focus = named ? *named : sketch.place_of(brightest_pixel(image));
  const auto count = static_cast<double>(image.layout.count);
  const double affordable = subject.most_work / subject.problem.work().count * count;
  if (count > std::min(affordable, kMostReferencePixels)) {
    sketch.picture.has_reference_in_window_only = true;
    sketch.picture.notes.push_back(fmt::format(
        "The whole reference would take too long, so it and the difference are shown only in the "
        "framed window, around {}.",
        named ? "the pixel that the verdict names" : "the port's brightest pixel"));
    return sketch.open_window(focus, affordable);
  }
  sketch.focus_on(focus);
  Elements all(image.layout.count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace

Picture draw_image(const Subject& subject, const bb_detector& detector) {
  const OutputView& image = subject.candidate.outputs.front();
  Sketch sketch(as_frame_panels(detector));
  const Elements elements = choose_pixels(subject, sketch);
  const std::vector<JudgedPixel> judged = judge_pixels(subject, elements);
  const bool is_whole = !sketch.picture.has_reference_in_window_only;
  const auto at = [&](std::uint64_t element) {
    if (is_whole) return judged[element];
    return judged[std::lower_bound(elements.begin(), elements.end(), element) - elements.begin()];
  };
  const auto add_judged = [&](unsigned panes, const Sketch::LevelOf& level) {
    is_whole ? sketch.add_layer(panes, level) : sketch.add_window_layer(panes, level);
  };

  const Picture::GreyScale scale = sketch.picture.scale = image_scale(judged, image);
  add_judged(kReferencePane, [&](std::uint64_t n) { return scale.level_of(at(n).expected); });
  sketch.add_layer(kPortPane, [&](std::uint64_t n) { return scale.level_of(image[n]); });
  add_judged(kDifferencePane, [&](std::uint64_t n) { return level_of(at(n).error); });
  if (detector.mask != nullptr) {
    sketch.add_layer(kReferencePane | kPortPane, [&](std::uint64_t n) {
      return detector.mask[n] == 0 ? level_of(Ink::masked) : 0;
    });
  }
  note_wrong_pixels(sketch, elements, judged);
  return std::move(sketch.picture);
}

}  // namespace braggbench::viewer
