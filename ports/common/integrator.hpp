// An uploaded integration, and the order of its steps. spot_finder.hpp says what a Device is.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "ports/common/spot_finder.hpp"
#include "ports/common/summation.hpp"

namespace braggbench::ports {

// The panels' range on an axis, as one step.
inline Ruler span_along(Vec3 axis, const bb_frames& frames) {
  double least_mm = DBL_MAX;
  double most_mm = -DBL_MAX;
  for (std::uint32_t number = 0; number < frames.panel_count; ++number) {
    const FramePanel panel{frames.panels[number]};
    for (int corner = 0; corner < 4; ++corner) {
      const double along_mm = dot(axis, panel.place_mm(corner % 2 == 0 ? 0 : panel.width(),
                                                       corner < 2 ? 0 : panel.height()));
      least_mm = std::min(least_mm, along_mm);
      most_mm = std::max(most_mm, along_mm);
    }
  }
  return {axis, least_mm, most_mm - least_mm, 1};
}

// Strips and bins on the two axes along which the panels reach furthest. Evenly spread references
// come four to a bin, and a strip is about as wide as the circle that holds ten.
inline std::pair<Ruler, Ruler> strips_and_bins(const bb_frames& frames, std::uint32_t references) {
  std::array<Ruler, 3> spans{span_along({1, 0, 0}, frames), span_along({0, 1, 0}, frames),
                             span_along({0, 0, 1}, frames)};
  std::sort(spans.begin(), spans.end(),
            [](const Ruler& a, const Ruler& b) { return a.step_mm > b.step_mm; });
  const auto divided = [](const Ruler& span, double parts) {
    const auto count = static_cast<std::uint32_t>(std::max(1.0, parts));
    return Ruler{span.axis, span.start_mm, span.step_mm / count, count};
  };
  const Ruler strips =
      divided(spans[1], std::sqrt(references * spans[1].step_mm / spans[0].step_mm) / 4);
  return {strips, divided(spans[0], references / 4.0 / strips.count)};
}

template <class Device>
class Integrator {
 public:
  using Problem = bb_integration;
  static constexpr const char* kKernel = "integration";

  explicit Integrator(bb_context& context) : context_(context) {}

  void load(const bb_integration& problem, std::uint64_t unchanged_parts) {
    static const std::vector<PixelOffset> offsets = candidate_offsets();
    problem_ = &problem;
    finder_.load(*problem.spot_finding, unchanged_parts);
    inputs_.clear();
    predictions_ = inputs_.place(problem.predictions, problem.prediction_count);
    candidates_ = inputs_.place(offsets.data(), offsets.size());
    bitmaps_.resize(3 * finder_.frames().batch_bitmap_words());
    masks_.resize(std::min<std::size_t>(problem.prediction_count, 1U << 15U));
  }

  [[nodiscard]] std::uint64_t output_count() const { return problem_->prediction_count; }

  // A sweep is read twice, since its masks are learned from the spots of all frames.
  void run(bb_reflection* table) {
    device_.each(problem_->prediction_count, StartRows{predictions_, table});
    active_.clear();
    started_ = 0;
    const bool is_sweep = finder_.frames().geometry().is_sweep;
    ReferenceSpots references{};
    if (is_sweep) references = match(finder_.spots_of_all_frames(), 0, problem_->prediction_count);
    finder_.frames().for_each_batch([&](const FrameBatch& batch) {
      const std::uint32_t first = started_;
      activate(batch);
      if (!is_sweep) references = match(finder_.spots_of(batch), first, started_);
      sum(batch, references, table);
    });
  }

 private:
  void activate(const FrameBatch& batch) {
    const bb_prediction* predictions = problem_->predictions;
    const auto is_over = [&](std::uint32_t n) { return predictions[n].end_frame <= batch.first; };
    active_.erase(std::remove_if(active_.begin(), active_.end(), is_over), active_.end());
    for (; started_ < problem_->prediction_count && predictions[started_].first_frame < batch.end();
         ++started_) {
      if (predictions[started_].first_frame < predictions[started_].end_frame)
        active_.push_back(started_);
    }
  }

  // With the predictions [first, end).
  ReferenceSpots match(const SpotTable& spots, std::uint32_t first, std::uint32_t end) {
    if (first == end) return {};
    std::uint32_t head_count = 2;
    while (head_count / 2 < end - first && head_count < 1U << 30U) head_count *= 2;
    const PredictionCells cells{predictions_,
                                first,
                                finder_.frames().geometry().is_sweep,
                                filled(device_, heads_, head_count, kNone),
                                head_count - 1,
                                chains_.resize(end - first)};
    device_.each(end - first, HashPredictions{cells});

    const auto [least, most] = std::minmax_element(
        problem_->predictions + first, problem_->predictions + end,
        [](const bb_prediction& a, const bb_prediction& b) { return a.lattice < b.lattice; });
    const std::uint32_t lattices = most->lattice - least->lattice + 1;
    const auto [strips, bins] =
        strips_and_bins(*problem_->spot_finding->frames, spots.count / lattices);
    const std::size_t all_bins = std::size_t{lattices} * strips.count * bins.count + 1;
    const ReferenceSpots references{finder_.frames().geometry(),
                                    spots,
                                    strips,
                                    bins,
                                    least->lattice,
                                    matches_.resize(spots.count),
                                    filled(device_, bin_starts_, all_bins, std::uint64_t{0}),
                                    sorted_.resize(spots.count)};
    device_.each(spots.count, MatchSpots{references, cells});
    device_.exclusive_sum(references.bin_starts, all_bins);
    device_.each(spots.count, SortReferences{references});
    return references;
  }

  void sum(const FrameBatch& batch, const ReferenceSpots& references, bb_reflection* table) {
    if (active_.empty()) return;
    const std::uint64_t words = batch.bitmap_words();
    std::uint64_t* bitmaps = filled(device_, bitmaps_, 3 * words, std::uint64_t{0});
    DeviceArrays numbers(context_);
    const ActiveReflections active{batch,
                                   predictions_,
                                   table,
                                   numbers.place(active_.data(), active_.size()),
                                   masks_.resize(active_.size()),
                                   bitmaps,
                                   bitmaps + words,
                                   bitmaps + 2 * words};
    device_.each_team(active_.size(), LearnMasks{active, references});
    device_.each_team(active_.size(),
                      SumReflections{active, candidates_, problem_->spot_finding->gain});
  }

  bb_context& context_;
  Device device_{context_};
  const bb_integration* problem_ = nullptr;
  SpotFinder<Device> finder_{context_};
  DeviceArrays inputs_{context_};
  const bb_prediction* predictions_ = nullptr;
  const PixelOffset* candidates_ = nullptr;

  std::vector<std::uint32_t> active_;
  std::uint32_t started_ = 0;  // the number of predictions that earlier batches have reached

  DeviceVector<std::uint32_t> heads_{context_};
  DeviceVector<std::uint32_t> chains_{context_};
  DeviceVector<SpotMatch> matches_{context_};
  DeviceVector<std::uint64_t> bin_starts_{context_};
  DeviceVector<ReferenceSpot> sorted_{context_};
  DeviceVector<SignalMask> masks_{context_};
  DeviceVector<std::uint64_t> bitmaps_{context_};
};

template <class Device>
void run_integration(bb_context& /*context*/, Integrator<Device>& integrator,
                     bb_reflection* table) {
  integrator.run(table);
}

}  // namespace braggbench::ports
