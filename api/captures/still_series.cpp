#include "api/captures/still_series.hpp"

#include "api/captures/frame_batches.hpp"
#include "support/input_error.hpp"

namespace braggbench {

StillSeries::StillSeries(const expt::Experiment& still, const expt::RecordedFrames& sample,
                         const FrameFile& file)
    : shadows_(sample, still.beam), chunks_(sample.chunks ? sample.chunks() : std::nullopt) {
  if (!chunks_) return;
  std::vector<std::int32_t> pixels(sample.layout.pixel_count());
  shadows_.fixed().mask_fixed(pixels);
  auto mask = std::make_shared<std::vector<std::uint64_t>>(*chunks_->mask);
  for (std::size_t n = 0; n < pixels.size(); ++n)
    (*mask)[n / 64] |= std::uint64_t{pixels[n] != 0} << n % 64;
  chunks_->mask = mask;
  // The sample's own reader numbers only its frames.
  const std::optional<FrameChunks> of_file = file.chunks(still.images[0].frame);
  if (of_file) {
    chunks_->reader = of_file->reader;
  } else {
    chunks_.reset();
  }
}

std::optional<FrameChunks> StillSeries::chunks_of(std::uint32_t frame) const {
  if (!chunks_) return {};
  return {{chunks_->format, chunks_->mask,
           [read = chunks_->reader, frame](std::uint32_t /*only*/, std::span<std::uint8_t> room) {
             return read(frame, room);
           }}};
}

std::shared_ptr<const StillSeries> StillSeriesCache::series_of(
    const expt::Experiment& still, const std::shared_ptr<expt::FrameCache>& cache) {
  constexpr std::uint32_t kLeastStills = 64;
  constexpr std::uint64_t kSampleSize = 32;
  const FrameFile file = cache->open(still.images[0].file);
  const auto holds_a_tile = [](const expt::Panel& panel) {
    return std::min(panel.fast_count, panel.slow_count) >= bb_chunks::kBinSide * shadows::kTileSide;
  };
  if (file.frame_count() < kLeastStills ||
      !std::ranges::all_of(still.detector->panels(), holds_a_tile))
    return nullptr;
  const std::lock_guard lock(mutex_);
  for (const auto& [first, series] : kept_) {
    if (first.images[0].file == still.images[0].file)
      return are_read_alike(first, still) ? series : nullptr;
  }
  std::vector<std::uint32_t> frames;
  frames.reserve(kSampleSize);
  for (std::uint64_t n = 0; n < kSampleSize; ++n)
    frames.push_back(n * file.frame_count() / kSampleSize);
  std::shared_ptr<const StillSeries> series;
  try {
    series = std::make_shared<StillSeries>(still, open_stills(still, frames, cache), file);
  } catch (const InputError&) {
    series = nullptr;  // a damaged frame costs only its own still
  }
  if (kept_.size() == 2) kept_.erase(kept_.begin());
  kept_.emplace_back(still, series);
  return series;
}

}  // namespace braggbench
