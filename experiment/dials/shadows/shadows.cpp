#include "experiment/dials/shadows/shadows.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "experiment/dials/shadows/dark_tiles.hpp"
#include "model/integration.hpp"
#include "support/input_error.hpp"
#include "support/parallel.hpp"

namespace braggbench::shadows {
namespace {

std::vector<std::uint32_t> outline_of(const std::optional<std::vector<std::uint8_t>>& dark) {
  std::vector<std::uint32_t> outline;
  for (std::uint32_t tile = 0; dark && tile < dark->size(); ++tile) {
    if ((*dark)[tile] != outline.size() % 2) outline.push_back(tile);
  }
  if (outline.size() % 2 == 1) outline.push_back(dark->size());
  outline.shrink_to_fit();
  return outline;
}

// Calls visit(left, right) for each stretch of shadow in a row, from column `first` up to `end`.
template <class Visit>
void for_each_stretch(std::span<const std::uint32_t> outline, const TiledPanel& panel, int row,
                      int first, int end, const Visit& visit) {
  const std::uint32_t from = panel.tile({first, row});
  const std::uint32_t to = panel.tile({end, row});
  const std::size_t next = std::upper_bound(outline.begin(), outline.end(), from) - outline.begin();
  for (std::size_t n = next - next % 2; n < outline.size() && outline[n] < to; n += 2) {
    visit(std::max(outline[n], from) - panel.tile({0, row}),
          std::min(outline[n + 1], to) - panel.tile({0, row}));
  }
}

void mask_outline(std::span<const std::uint32_t> outline, const TiledPanel& tiled,
                  std::span<std::int32_t> pixels) {
  const bb_frame_panel& panel = tiled.pixels;
  for (std::size_t y = 0; y < panel.slow_count; ++y) {
    const auto row = pixels.subspan(panel.first_pixel + y * panel.fast_count, panel.fast_count);
    for_each_stretch(
        outline, tiled, y / kTileSide, 0, tiled.columns, [&](std::size_t left, std::size_t right) {
          std::fill(row.begin() + left * kTileSide,
                    row.begin() + std::min(right * kTileSide, row.size()), BB_MASKED_PIXEL);
        });
  }
}

}  // namespace

Shadows::Shadows(const FrameLayout& layout, const Tiling& tiling, double gain,
                 const FrameReader& read)
    : tiling_(tiling),
      gain_(gain),
      knows_fixed_(layout.frame_count > 1),
      moving_(layout.frame_count),
      found_(layout.frame_count) {
  if (knows_fixed_) find_fixed(layout, read);
}

Shadows Shadows::with_fixed_only() const {
  Shadows one({}, tiling_, gain_, {});
  one.knows_fixed_ = knows_fixed_;
  one.fixed_ = fixed_;
  return one;
}

void Shadows::mask_fixed(std::span<std::int32_t> pixels) const {
  for (const TiledPanel& panel : tiling_.panels()) mask_outline(fixed_, panel, pixels);
}

std::vector<TileBackground> Shadows::backgrounds_of(std::span<const std::int32_t> pixels) const {
  return compare_with_rings(tiling_, tiling_.sum(pixels), gain_);
}

std::vector<TileBackground> Shadows::lit_backgrounds(std::uint32_t frame, std::size_t pixel_count,
                                                     const FrameReader& read) {
  std::vector<std::int32_t> pixels(pixel_count);
  try {
    read(frame, pixels);
  } catch (const InputError&) {
    return {};  // the kernel meets it too, and reports the first of the damaged frames
  }
  std::vector<TileBackground> backgrounds = backgrounds_of(pixels);
  const auto dark = find_dark_tiles(tiling_, backgrounds, Search::without_arms);
  std::call_once(found_[frame], [&] { moving_[frame] = outline_of(dark); });
  if (!dark) return {};
  for (std::size_t tile = 0; tile < dark->size(); ++tile) {
    if ((*dark)[tile] != 0) backgrounds[tile] = {};
  }
  return backgrounds;
}

// Each round adds frames from all over the recording, until the sum has photons enough. A frame's
// own shadows stay out of it, or a moving one would darken its whole path.
void Shadows::find_fixed(const FrameLayout& layout, const FrameReader& read) {
  constexpr std::uint64_t kMostFrames = 32;
  constexpr std::uint64_t kFramesInRound = 4;
  constexpr double kEnoughPhotons = 10.0 * kTilePixels;
  const std::uint64_t count = std::min<std::uint64_t>(layout.frame_count, kMostFrames);
  const std::uint64_t rounds = (count + kFramesInRound - 1) / kFramesInRound;
  std::vector<TileBackground> sum(tiling_.tiles().size());
  double photons = 0;
  for (std::uint64_t round = 0; round < rounds && photons < kEnoughPhotons * sum.size(); ++round) {
    std::array<std::vector<TileBackground>, kFramesInRound> frames;
    in_parallel(kFramesInRound, 1, [&](std::uint64_t n, std::size_t /*worker*/) {
      if (const std::uint64_t chosen = round + n * rounds; chosen < count)
        frames[n] =
            lit_backgrounds(chosen * layout.frame_count / count, layout.pixel_count(), read);
    });
    for (const std::vector<TileBackground>& frame : frames) {
      for (std::size_t tile = 0; tile < frame.size(); ++tile) {
        sum[tile].seen += frame[tile].seen;
        sum[tile].expected += frame[tile].expected;
        photons += frame[tile].expected;
      }
    }
  }
  fixed_ = outline_of(find_dark_tiles(tiling_, sum, Search::arms_too));
}

void Shadows::mask(std::uint32_t frame, std::span<std::int32_t> pixels) {
  std::call_once(found_.at(frame), [&] {
    const Search search = knows_fixed_ ? Search::without_arms : Search::arms_too;
    moving_[frame] = outline_of(find_dark_tiles(tiling_, backgrounds_of(pixels), search));
  });
  mask_fixed(pixels);
  for (const TiledPanel& panel : tiling_.panels()) mask_outline(moving_[frame], panel, pixels);
}

bool Shadows::found_any() const {
  return !fixed_.empty() || std::any_of(moving_.begin(), moving_.end(),
                                        [](const Outline& outline) { return !outline.empty(); });
}

// A row gives the size of its mask but not the shape, so this allows for one 4 times as long as
// wide.
bool Shadows::is_near(const bb_prediction& prediction, const bb_reflection& row) const {
  const TiledPanel& panel = tiling_.panels()[prediction.panel];
  const double reach_px = 2 * std::sqrt(row.signal_pixels / std::numbers::pi) + 1;
  const auto tile_at = [](double pixel, int count) {
    return static_cast<int>(std::clamp<double>(pixel / kTileSide, 0, count - 1));
  };
  const auto touches = [&](const Outline& outline) {
    bool found = false;
    for (int y = tile_at(row.y - reach_px, panel.rows); y <= tile_at(row.y + reach_px, panel.rows);
         ++y) {
      for_each_stretch(outline, panel, y, tile_at(row.x - reach_px, panel.columns),
                       tile_at(row.x + reach_px, panel.columns) + 1,
                       [&](std::size_t /*left*/, std::size_t /*right*/) { found = true; });
    }
    return found;
  };
  return touches(fixed_) || std::any_of(moving_.begin() + prediction.first_frame,
                                        moving_.begin() + prediction.end_frame, touches);
}

void Shadows::relabel(std::span<const bb_prediction> predictions,
                      std::span<bb_reflection> rows) const {
  for (std::size_t n = 0; n < rows.size(); ++n) {
    const auto status = static_cast<int>(rows[n].status);
    if ((status == BB_GAP || status == BB_NO_BACKGROUND) && is_near(predictions[n], rows[n]))
      rows[n].status = kShadowStatus;
  }
}

}  // namespace braggbench::shadows
