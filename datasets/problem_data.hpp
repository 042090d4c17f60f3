// A problem of any kernel as a plain value, which can be copied, altered and stored.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include "model/background.hpp"
#include "model/direct_sum.hpp"
#include "model/fft.hpp"
#include "model/integration.hpp"
#include "model/noise.hpp"
#include "model/reciprocal_map.hpp"
#include "model/simulation.hpp"

namespace braggbench {

struct NoiseData {
  std::vector<double> means;
  NoiseStream stream;
};

struct SpotFindingData {
  FrameLayout layout;
  std::vector<std::int32_t> pixels;  // of all frames
  bool is_streamed = false;
  SpotCriteria criteria;
};

struct IntegrationData {
  SpotFindingData spot_finding;
  std::vector<bb_prediction> predictions;
  std::uint32_t lattice_count = 0;
};

struct ReciprocalMapData {
  FrameLayout layout;
  std::vector<std::int32_t> pixels;  // of all frames
  bool is_streamed = false;
  MapGeometry geometry;
};

struct FftData {
  std::vector<bb_voxel> voxels;
  GridSize size{};
};

using ProblemData = std::variant<Simulation, Background, NoiseData, DirectSum, SpotFindingData,
                                 IntegrationData, ReciprocalMapData, FftData>;

// In the order of ProblemData's alternatives.
inline constexpr std::array<std::string_view, std::variant_size_v<ProblemData>> kKernelNames{
    "simulation",   "background",  "noise",          "direct_sum",
    "spot_finding", "integration", "reciprocal_map", "fft"};

// The problem's inputs must be on the host.
ProblemData data_of(const Problem& problem);
std::unique_ptr<Problem> problem_from(ProblemData data);

// Streamed frames wait in ordinary memory, so that a timing holds no decoding.
std::shared_ptr<const Frames> frames_of(FrameLayout layout, std::vector<std::int32_t> pixels,
                                        bool is_streamed);

}  // namespace braggbench
