#include "experiment/dials/shadows/series_shadows.hpp"

#include "experiment/dials/shadows/dark_tiles.hpp"

namespace braggbench::shadows {
namespace {

constexpr std::uint32_t kBinSide = bb_chunks::kBinSide;

FrameLayout layout_of_bins(std::span<const bb_frame_panel> panels) {
  FrameLayout layout;
  for (bb_frame_panel panel : panels) {
    store(kBinSide * Vector3d(panel.fast_step_mm), panel.fast_step_mm);
    store(kBinSide * Vector3d(panel.slow_step_mm), panel.slow_step_mm);
    panel.first_pixel = layout.panels.empty() ? 0 : layout.pixel_count();
    panel.fast_count /= kBinSide;
    panel.slow_count /= kBinSide;
    panel.least_trusted = std::min(panel.least_trusted, 0) * std::int32_t{kBinSide * kBinSide};
    panel.most_trusted = INT32_MAX;
    layout.panels.push_back(panel);
  }
  return layout;
}

}  // namespace

std::vector<std::int32_t> in_bins(std::span<const bb_frame_panel> panels,
                                  std::span<const std::int32_t> pixels) {
  // It outweighs any valid pixels.
  constexpr std::int64_t kNotValid = std::int64_t{1} << 40U;
  std::vector<std::int32_t> bins;
  for (const bb_frame_panel& panel : panels) {
    for (std::size_t top = 0; top + kBinSide <= panel.slow_count; top += kBinSide) {
      for (std::size_t left = 0; left + kBinSide <= panel.fast_count; left += kBinSide) {
        std::int64_t sum = 0;
        for (std::size_t y = top; y < top + kBinSide; ++y) {
          for (const std::int32_t value :
               pixels.subspan(panel.first_pixel + y * panel.fast_count + left).first<kBinSide>())
            sum += value >= panel.least_trusted && value <= panel.most_trusted ? value : kNotValid;
        }
        bins.push_back(sum < INT32_MAX ? static_cast<std::int32_t>(sum) : BB_MASKED_PIXEL);
      }
    }
  }
  return bins;
}

SeriesShadows::SeriesShadows(const expt::RecordedFrames& sample, const expt::Beam& beam)
    : panels_(sample.layout.panels),
      beam_(beam),
      gain_(sample.unit.gain * sample.unit.steps),
      tiling_(panels_, beam),
      tiling_of_bins_(layout_of_bins(panels_).panels, beam),
      bin_count_(layout_of_bins(panels_).pixel_count()),
      shadows_(sample.layout, tiling_, gain_, sample.reader) {}

bool SeriesShadows::suits(const expt::RecordedFrames& still, const expt::Beam& beam) const {
  constexpr double kLikeWavelength = 0.05;
  return std::ranges::equal(std::as_bytes(std::span(still.layout.panels)),
                            std::as_bytes(std::span(panels_))) &&
         still.unit.gain * still.unit.steps == gain_ &&
         beam.s0_per_A.normalized().isApprox(beam_.s0_per_A.normalized(), 1e-14) &&
         beam.s0_per_A.isApprox(beam_.s0_per_A, kLikeWavelength) &&
         beam.polarization_normal == beam_.polarization_normal &&
         beam.polarization_fraction == beam_.polarization_fraction;
}

// Where the bins show no background to judge by, the pixels may still show one.
bool SeriesShadows::shows_further_shadow(std::span<const std::int32_t> bins) const {
  const std::vector<TileBackground> backgrounds =
      compare_with_rings(tiling_of_bins_, tiling_of_bins_.sum(bins), gain_);
  const auto dark = find_dark_tiles(tiling_of_bins_, backgrounds, Search::without_arms);
  return !dark || std::ranges::count(*dark, 0) != std::ssize(*dark);
}

}  // namespace braggbench::shadows
