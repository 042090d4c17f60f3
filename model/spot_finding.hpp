// The problem of spot_finding.h, as a value that owns its arrays.
#pragma once

#include <cstdint>
#include <vector>

#include "model/frames.hpp"
#include "model/problem.hpp"
#include "model/spot_finding.h"

namespace braggbench {

// The thresholds of spot_finding.h. The defaults are those of DIALS.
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

struct SpotFinding {
  using CStruct = bb_spot_finding;
  static constexpr std::string_view kKernel = "spot_finding";

  Frames frames;
  SpotCriteria criteria{};

  [[nodiscard]] View<bb_spot_finding> view() const {
    View<bb_spot_finding> view(
        bb_spot_finding{0, nullptr, criteria.gain, criteria.background_sigmas,
                        criteria.strong_sigmas, criteria.global_threshold, criteria.half_width,
                        criteria.min_count, criteria.min_spot_size, criteria.max_spot_size});
    view.frames = view.keep(frames.view());
    return view;
  }
  [[nodiscard]] std::vector<OutputLayout> outputs() const {
    const auto pixels = static_cast<std::uint64_t>(frames.total_pixels());
    return {{ElementType::uint32, pixels * sizeof(bb_strong_pixel) / sizeof(std::uint32_t), true},
            {ElementType::float64, pixels * sizeof(bb_spot) / sizeof(double), true}};
  }
  [[nodiscard]] NominalWork work() const { return {frames.total_pixels(), "pixels"}; }
};

}  // namespace braggbench
