// Owner of what lies behind spot_finding.h.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "model/frames.hpp"
#include "model/problem.hpp"
#include "model/spot_finding.h"

namespace braggbench {

// With DIALS's defaults.
struct SpotCriteria {
  double gain = 1;
  double background_sigmas = 6;
  double strong_sigmas = 3;
  double global_threshold = 0;
  std::uint32_t half_width = 3;
  std::uint32_t min_count = 2;
  std::uint32_t min_spot_size = 3;
  std::uint32_t max_spot_size = 1000;
};

// The kernel's two outputs.
struct FoundSpots {
  std::vector<bb_strong_pixel> pixels;
  std::vector<bb_spot> spots;
};

class SpotFindingProblem final : public Problem {
 public:
  SpotFindingProblem(std::shared_ptr<const Frames> frames, const SpotCriteria& criteria)
      : frames_(std::move(frames)), view_{sizeof view_,           &frames_->view(),
                                          criteria.gain,          criteria.background_sigmas,
                                          criteria.strong_sigmas, criteria.global_threshold,
                                          criteria.half_width,    criteria.min_count,
                                          criteria.min_spot_size, criteria.max_spot_size} {}

  [[nodiscard]] const bb_spot_finding& view() const { return view_; }
  [[nodiscard]] const Frames& frames() const { return *frames_; }

  [[nodiscard]] std::string kernel() const override { return "spot_finding"; }
  [[nodiscard]] const void* c_struct() const override { return &view_; }
  [[nodiscard]] std::vector<OutputLayout> outputs() const override {
    const auto pixels = static_cast<std::uint64_t>(frames_->total_pixels());
    return {{ElementType::uint32, pixels * sizeof(bb_strong_pixel) / sizeof(std::uint32_t), true},
            {ElementType::float64, pixels * sizeof(bb_spot) / sizeof(double), true}};
  }
  [[nodiscard]] NominalWork work() const override { return {frames_->total_pixels(), "pixels"}; }

 private:
  std::shared_ptr<const Frames> frames_;
  bb_spot_finding view_;
};

}  // namespace braggbench
