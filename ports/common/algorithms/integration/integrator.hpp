// An uploaded integration, and the order of its steps.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "ports/common/algorithms/frames/uploaded_frames.hpp"
#include "ports/common/algorithms/integration/summation.hpp"

namespace braggbench::ports {

template <class Device>
class Integrator {
 public:
  using Problem = bb_integration;
  static constexpr const char* kKernel = "integration";

  explicit Integrator(bb_context& context) : context_(context) {}

  void load(const bb_integration& problem, std::uint64_t /*unchanged_parts*/) {
    static const std::vector<PixelOffset> offsets = candidate_offsets();
    problem_ = &problem;
    frames_.load(*problem.spot_finding->frames);
    inputs_.clear();
    predictions_ = inputs_.place(problem.predictions, problem.prediction_count);
    candidates_ = inputs_.place(offsets.data(), offsets.size());
    bitmaps_.resize(3 * frames_.batch_bitmap_words());
    carried_.resize(problem.prediction_count);
    const std::uint32_t count = is_one_batch() ? problem.prediction_count : 0;
    const std::size_t windows =
        std::size_t{count} * (frames_.geometry().is_sweep ? frames_.batch_frames() : 1);
    learner_.load(problem, windows);
    territories_.resize(windows);
    masks_.resize(count);
    chains_.resize(count);
    heads_.resize(head_count_for(count));
  }

  [[nodiscard]] std::uint64_t output_count() const { return problem_->prediction_count; }

  // A sweep is read twice, since its masks are learned from the whole of it.
  void run(bb_reflection* table) {
    const std::uint32_t count = problem_->prediction_count;
    const RowsInProgress rows{predictions_, table, carried_.data()};
    are_rows_started_ = false;
    if (frames_.geometry().is_sweep && count > 0) {
      learner_.start(frames_.geometry(), predictions_, 0, count);
      for_each_batch([&](const ActivePredictions& active, std::uint32_t, std::uint32_t) {
        learner_.add(active, territories_.size());
      });
      const LearnedShapes learned = learner_.finish();
      for_each_batch([&](const ActivePredictions& active, std::uint32_t, std::uint32_t) {
        sum(active, learned, table);
      });
    } else {
      for_each_batch([&](const ActivePredictions& active, std::uint32_t first, std::uint32_t end) {
        learner_.start(frames_.geometry(), predictions_, first, end);
        learner_.add(active, territories_.size());
        sum(active, learner_.finish(), table);
      });
    }
    start_rows(table);
    device_.each(count, FinishRows{rows, problem_->spot_finding->gain});
  }

 private:
  [[nodiscard]] bool is_one_batch() const {
    return frames_.batch_frames() == problem_->spot_finding->frames->frame_count;
  }

  static std::uint32_t head_count_for(std::size_t predictions) {
    std::uint32_t count = 2;
    while (count / 2 < predictions && count < 1U << 30U) count *= 2;
    return count;
  }

  // Calls visit(active, first, end) for each batch that has a prediction; those from `first` up to
  // `end` start in it. In an only batch all count as active, so that the device can start at once.
  template <class Visit>
  void for_each_batch(const Visit& visit) {
    if (const std::uint32_t count = problem_->prediction_count; is_one_batch()) {
      return frames_.for_each_batch([&](const FrameBatch& batch) {
        if (count > 0) visit(find_territories(batch, nullptr, count), 0, count);
      });
    }
    const bb_prediction* predictions = problem_->predictions;
    active_.clear();
    std::uint32_t end = 0;
    frames_.for_each_batch([&](const FrameBatch& batch) {
      const auto is_over = [&](std::uint32_t n) { return predictions[n].end_frame <= batch.first; };
      active_.erase(std::remove_if(active_.begin(), active_.end(), is_over), active_.end());
      const std::uint32_t first = end;
      for (; end < problem_->prediction_count && predictions[end].first_frame < batch.end();
           ++end) {
        if (predictions[end].first_frame < predictions[end].end_frame) active_.push_back(end);
      }
      if (active_.empty()) return;
      DeviceArrays numbers(context_);
      visit(find_territories(batch, numbers.place(active_.data(), active_.size()), active_.size()),
            first, end);
    });
  }

  ActivePredictions find_territories(const FrameBatch& batch, const std::uint32_t* numbers,
                                     std::size_t count) {
    ActivePredictions active{batch, predictions_, numbers, nullptr};
    active.territories = territories_.resize(count * active.windows_each());
    const std::uint32_t head_count = head_count_for(count);
    // A square holds a few predictions.
    const std::uint64_t pixels =
        std::uint64_t{batch.geometry.pixel_count} * (batch.geometry.is_sweep ? 1 : batch.count);
    int side_bits = 2;
    while (side_bits < 6 && count << 2 * side_bits < 2 * pixels) ++side_bits;
    const PredictionSquares squares{active, side_bits, filled(device_, heads_, head_count, kNone),
                                    head_count - 1, chains_.resize(count)};
    device_.each(count, HashPredictions<typename Device::Intrinsics>{squares});
    device_.each_team(territories_.size(), FindTerritories{squares});
    return active;
  }

  // As late as can be: by then the device has work, and does not wait for this launch.
  void start_rows(bb_reflection* table) {
    if (!std::exchange(are_rows_started_, true))
      device_.each(problem_->prediction_count, StartRows{{predictions_, table, carried_.data()}});
  }

  void sum(const ActivePredictions& active, const LearnedShapes& learned, bb_reflection* table) {
    start_rows(table);
    const std::size_t count = chains_.size();
    const std::uint64_t words = active.batch.bitmap_words();
    std::uint64_t* bitmaps = filled(device_, bitmaps_, 3 * words, std::uint64_t{0});
    const ActiveReflections reflections{active,  table,           masks_.resize(count),
                                        bitmaps, bitmaps + words, bitmaps + 2 * words};
    device_.each_team(count, DrawMasks{reflections, learned});
    device_.each_team(count, SumReflections{reflections, candidates_, carried_.data(),
                                            problem_->spot_finding->gain});
  }

  bb_context& context_;
  Device device_{context_};
  const bb_integration* problem_ = nullptr;
  UploadedFrames<Device> frames_{context_};
  ShapeLearner<Device> learner_{context_};
  DeviceArrays inputs_{context_};
  const bb_prediction* predictions_ = nullptr;
  const PixelOffset* candidates_ = nullptr;
  std::vector<std::uint32_t> active_;
  bool are_rows_started_ = false;

  DeviceVector<std::uint32_t> heads_{context_};
  DeviceVector<ChainedCentre> chains_{context_};
  DeviceVector<Territory> territories_{context_};
  DeviceVector<SignalMask> masks_{context_};
  DeviceVector<std::uint64_t> bitmaps_{context_};
  DeviceVector<Carried> carried_{context_};
};

template <class Device>
void run_integration(bb_context& /*context*/, Integrator<Device>& integrator,
                     bb_reflection* table) {
  integrator.run(table);
}

}  // namespace braggbench::ports
