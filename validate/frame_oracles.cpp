#include "validate/frame_oracles.hpp"

#include <array>
#include <memory>

#include <fmt/core.h>

#include "model/integration.hpp"
#include "reference/integration.hpp"
#include "reference/spot_finding.hpp"

namespace braggbench {
namespace {

using reference::Estimate;
using reference::Rounding;
using Table = std::vector<Estimate>;

constexpr std::array kPixelColumns{"frame", "element", "spot"};
constexpr std::array kSpotColumns{"panel", "x", "y", "z", "pixel_count", "counts"};
constexpr std::array kReflectionColumns{
    "status",    "x",        "y",          "signal_pixels",    "mask_checksum",
    "intensity", "variance", "background", "background_pixels"};

template <class Solve, std::size_t kColumns>
Oracle table_oracle(const Solve& solve, std::size_t row_count, const char* row_name,
                    const std::array<const char*, kColumns>& columns) {
  const auto evaluator = [solve](const Rounding& rounding) -> Evaluator {
    return [table = solve(rounding)](std::uint64_t element) { return table[element]; };
  };
  const auto describe = [row_name, columns](std::uint64_t element) {
    return fmt::format("{} of {} {}", columns[element % kColumns], row_name, element / kColumns);
  };
  return {evaluator, {}, describe, row_count * kColumns, nullptr, columns};
}

// A frame that cannot be read is the input's fault.
template <class Solve>
auto reading_frames(const SpotFindingProblem& problem, const Solve& solve) {
  try {
    return solve();
  } catch (const std::exception&) {
    problem.frames().rethrow_read_error();
    throw;
  }
}

}  // namespace

std::vector<Oracle> spot_finding_oracles(const Problem& problem) {
  const auto& search = dynamic_cast<const SpotFindingProblem&>(problem);
  const auto found = std::make_shared<const FoundSpots>(
      reading_frames(search, [&] { return reference::find_spots(search.view()); }));
  const auto pixels = [found](const Rounding&) {
    Table table;
    for (const bb_strong_pixel& pixel : found->pixels) {
      for (const std::uint32_t member : {pixel.frame, pixel.element, pixel.spot})
        table.push_back(Estimate::exact(member));
    }
    return table;
  };
  const auto spots = [found](const Rounding& rounding) {
    Table table;
    for (const bb_spot& spot : found->spots) {
      table.push_back(Estimate::exact(spot.panel));
      for (const double coordinate : {spot.x, spot.y, spot.z})
        table.push_back(
            Estimate::within(coordinate, 8 * rounding.index_epsilon * (coordinate + 2)));
      table.push_back(Estimate::exact(spot.pixel_count));
      table.push_back(Estimate::exact(spot.counts));
    }
    return table;
  };
  return {table_oracle(pixels, found->pixels.size(), "strong pixel", kPixelColumns),
          table_oracle(spots, found->spots.size(), "spot", kSpotColumns)};
}

std::vector<Oracle> integration_oracles(const Problem& problem) {
  const auto& integration = dynamic_cast<const IntegrationProblem&>(problem);
  const bb_integration& view = integration.view();
  const auto reflections = [&integration](const Rounding& rounding) {
    return reading_frames(integration.spot_finding(),
                          [&] { return reference::integrate(integration.view(), rounding); });
  };
  return {table_oracle(reflections, view.prediction_count, "reflection", kReflectionColumns)};
}

}  // namespace braggbench
