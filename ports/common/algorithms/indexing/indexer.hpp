// An uploaded indexing problem, and the order of its steps. The host never waits for one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ports/common/algorithms/indexing/fitting.hpp"
#include "ports/common/algorithms/indexing/rounds.hpp"
#include "ports/common/algorithms/indexing/search.hpp"
#include "ports/common/interface/device_vector.hpp"

namespace braggbench::ports {

// Lanes says how many trial vectors a thread scores at once.
template <class Device, class Lanes>
class Indexer {
 public:
  using Problem = bb_indexing;
  static constexpr const char* kKernel = "indexing";

  explicit Indexer(bb_context& context) : context_(context) {}

  void load(const bb_indexing& problem, std::uint64_t /*unchanged_parts*/) {
    problem_ = &problem;
    std::vector<std::uint64_t> first_spots{0};
    for (std::uint32_t frame = 0; frame < problem.frame_count; ++frame)
      first_spots.push_back(first_spots.back() + problem.spot_counts[frame]);
    inputs_.clear();
    spots_per_A_ =
        inputs_.place(reinterpret_cast<const Vec3*>(problem.spots_per_A), first_spots.back());
    is_left_.resize(first_spots.back());
    searches_.resize(std::min(problem.frame_count, kFramesInBatch));
    first_spots_ = inputs_.place(std::move(first_spots));
  }

  [[nodiscard]] std::uint64_t output_count() const {
    return std::uint64_t{problem_->frame_count} * problem_->max_lattices;
  }

  void run(Mat3* lattices_A) {
    const IndexingPlan plan = plan_indexing(*problem_);
    for (std::uint64_t first = 0; first < problem_->frame_count; first += kFramesInBatch) {
      const IndexingScene scene{plan,
                                spots_per_A_,
                                is_left_.data(),
                                first_spots_ + first,
                                searches_.data(),
                                lattices_A + first * plan.max_lattices};
      const auto frames = std::min<std::uint64_t>(problem_->frame_count - first, kFramesInBatch);
      device_.each_team(frames, NextRound{scene, 0});
      for (int round = 1; round <= search_count(plan); ++round) {
        search(scene, frames);
        device_.each_team(frames, NextRound{scene, round});
      }
    }
  }

 private:
  static constexpr std::uint32_t kFramesInBatch = 1024;

  void search(const IndexingScene& scene, std::uint64_t frames) {
    const int vectors = scene.plan.vector_count * kSharesOfSphere;
    device_.each_team(frames * vectors, SampleSphere<Lanes>{scene});
    device_.each(frames * vectors, RankVectors{scene.searches, vectors});
    device_.each_team(frames * kTurnedCells, TurnCell<Lanes>{scene});
    device_.each(frames * kTurnedCells, RankCells{scene.searches});
    device_.each_team(frames * kFittedCells, FitCell{scene});
  }

  bb_context& context_;
  Device device_{context_};
  const bb_indexing* problem_ = nullptr;
  DeviceArrays inputs_{context_};
  const Vec3* spots_per_A_ = nullptr;
  const std::uint64_t* first_spots_ = nullptr;
  DeviceVector<std::uint8_t> is_left_{context_};
  DeviceVector<FrameSearch> searches_{context_};
};

template <class Device, class Lanes>
void run_indexing(bb_context& /*context*/, Indexer<Device, Lanes>& indexer, Mat3* lattices_A) {
  indexer.run(lattices_A);
}

}  // namespace braggbench::ports
