// The shadows that a recording's frames show: of a goniometer, a beamstop or its arm.
// docs/kernels.md gives the method.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "experiment/dials/shadows/ring_background.hpp"
#include "model/frames.hpp"
#include "model/integration.h"

namespace braggbench::shadows {

class Shadows {
 public:
  // Reads up to 32 of the frames, to find the fixed shadows that are too faint to show on one.
  // The tiling must outlive it.
  Shadows(const FrameLayout& layout, const Tiling& tiling, double gain, const FrameReader& read);

  // Turns the shadowed pixels of a frame, as `read` gives it, into BB_MASKED_PIXEL. Several threads
  // may call it at once.
  void mask(std::uint32_t frame, std::span<std::int32_t> pixels);

  // For one further frame like these.
  [[nodiscard]] Shadows with_fixed_only() const;
  void mask_fixed(std::span<std::int32_t> pixels) const;

  // On the frames that have been masked so far.
  [[nodiscard]] bool found_any() const;

  // Gives kShadowStatus to the rows that a kernel discarded because of what `mask` did.
  void relabel(std::span<const bb_prediction> predictions, std::span<bb_reflection> rows) const;

 private:
  // The tiles at which a shadow begins and ends, in turn. This keeps a frame's to a few kilobytes.
  using Outline = std::vector<std::uint32_t>;

  [[nodiscard]] std::vector<TileBackground> backgrounds_of(
      std::span<const std::int32_t> pixels) const;
  void find_fixed(const FrameLayout& layout, const FrameReader& read);
  // Of a frame, less its own shadows, which it notes. Nothing if it has none, or cannot be read.
  std::vector<TileBackground> lit_backgrounds(std::uint32_t frame, std::size_t pixel_count,
                                              const FrameReader& read);
  [[nodiscard]] bool is_near(const bb_prediction& prediction, const bb_reflection& row) const;

  const Tiling& tiling_;
  double gain_;
  bool knows_fixed_;
  Outline fixed_;
  std::vector<Outline> moving_;        // by frame
  std::vector<std::once_flag> found_;  // by frame
};

}  // namespace braggbench::shadows
