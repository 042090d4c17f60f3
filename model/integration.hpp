// Owner of what lies behind integration.h.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "model/integration.h"
#include "model/spot_finding.hpp"

namespace braggbench {

// By bb_reflection::status.
inline constexpr std::array<std::string_view, 11> kReflectionStatuses{
    "ok",      "outside",    "no_reference", "edge",   "gap",      "overload",
    "overlap", "background", "too_wide",     "shadow", "near_axis"};
// Only the host gives these. A kernel gives those below them.
inline constexpr int kShadowStatus = 9;
inline constexpr int kNearAxisStatus = 10;

class IntegrationProblem final : public Problem {
 public:
  // The predictions are ordered by their first frames.
  IntegrationProblem(std::shared_ptr<const Frames> frames, const SpotCriteria& criteria,
                     std::vector<bb_prediction> predictions, std::uint32_t lattice_count)
      : spot_finding_(std::move(frames), criteria),
        predictions_(std::move(predictions)),
        view_{sizeof view_, &spot_finding_.view(), predictions_.data(),
              static_cast<std::uint32_t>(predictions_.size()), lattice_count} {}

  [[nodiscard]] const bb_integration& view() const { return view_; }
  [[nodiscard]] const SpotFindingProblem& spot_finding() const { return spot_finding_; }

  [[nodiscard]] std::string kernel() const override { return "integration"; }
  [[nodiscard]] const void* c_struct() const override { return &view_; }
  [[nodiscard]] std::vector<OutputLayout> outputs() const override {
    return {{ElementType::float64, predictions_.size() * sizeof(bb_reflection) / sizeof(double)}};
  }
  [[nodiscard]] NominalWork work() const override {
    return {static_cast<double>(spot_finding_.frames().view().frame_count), "frames"};
  }

 private:
  SpotFindingProblem spot_finding_;
  std::vector<bb_prediction> predictions_;
  bb_integration view_;
};

}  // namespace braggbench
