// The problem of integration.h, as a value that owns its arrays.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/integration.h"
#include "model/spot_finding.hpp"

namespace braggbench {

// The name of each value of bb_reflection::status.
inline constexpr std::array<std::string_view, 11> kReflectionStatuses{
    "ok",      "outside",    "no_reference", "edge",   "gap",      "overload",
    "overlap", "background", "too_wide",     "shadow", "near_axis"};
// Only the host gives these. A kernel gives those below them.
inline constexpr int kShadowStatus = 9;
inline constexpr int kNearAxisStatus = 10;

// How far spots reach, for their predictions. Those that are given replace an experiment list's.
struct SpotWidths {
  std::optional<double> sigma_m_deg{};
  std::optional<double> half_mosaicity_deg{};
  std::optional<double> domain_size_A{};
};

struct Integration {
  using CStruct = bb_integration;
  static constexpr std::string_view kKernel = "integration";

  SpotFinding spot_finding;
  std::vector<bb_prediction> predictions{};  // in the order of their first frames
  std::uint32_t lattice_count = 0;

  [[nodiscard]] View<bb_integration> view() const {
    View view(bb_integration{0, nullptr, predictions.data(), count_of(predictions), lattice_count});
    view.spot_finding = view.keep(spot_finding.view());
    return view;
  }
  [[nodiscard]] std::vector<OutputLayout> outputs() const {
    return {{ElementType::float64, predictions.size() * sizeof(bb_reflection) / sizeof(double)}};
  }
  [[nodiscard]] NominalWork work() const {
    return {static_cast<double>(spot_finding.frames.layout.frame_count), "frames"};
  }
};

}  // namespace braggbench
