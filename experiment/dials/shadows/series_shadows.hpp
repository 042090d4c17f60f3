// The shadows that a long series of stills has in common. A still then needs the full search only
// if a search of its bins, which costs a sixteenth, finds a further one. docs/kernels.md has the
// limits.
#pragma once

#include "experiment/dials/recorded_frames.hpp"
#include "experiment/dials/shadows/shadows.hpp"

namespace braggbench::shadows {

// As bb_chunks::bins has them.
std::vector<std::int32_t> in_bins(std::span<const bb_frame_panel> panels,
                                  std::span<const std::int32_t> pixels);

// Several threads may use it at once.
class SeriesShadows {
 public:
  // `sample` has some stills from all over the series.
  SeriesShadows(const expt::RecordedFrames& sample, const expt::Beam& beam);
  SeriesShadows(const SeriesShadows&) = delete;
  SeriesShadows& operator=(const SeriesShadows&) = delete;
  ~SeriesShadows() = default;

  // Whether a still has the same detector, beam and unit.
  [[nodiscard]] bool suits(const expt::RecordedFrames& still, const expt::Beam& beam) const;
  [[nodiscard]] Shadows fixed() const { return shadows_.with_fixed_only(); }
  [[nodiscard]] std::size_t bin_count() const { return bin_count_; }
  // Of a still in which the fixed shadows are masked.
  [[nodiscard]] bool shows_further_shadow(std::span<const std::int32_t> bins) const;

 private:
  std::vector<bb_frame_panel> panels_;
  expt::Beam beam_;
  double gain_;
  Tiling tiling_;
  Tiling tiling_of_bins_;
  std::size_t bin_count_;
  Shadows shadows_;
};

}  // namespace braggbench::shadows
