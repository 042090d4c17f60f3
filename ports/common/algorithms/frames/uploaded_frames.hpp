// A problem's frames, which a Device either holds or streams.
//
// Device::FrameStream(context, frames, batch_frames) has for_each_batch(visit), which calls
// visit(first_frame, pixels) for each batch in turn. A Device that has kDecodesChunks can also make
// one of Parcels in the place of frames.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "ports/common/algorithms/frames/chunk_stream.hpp"
#include "ports/common/algorithms/frames/frames.hpp"
#include "ports/common/interface/device.hpp"

namespace braggbench::ports {

template <class Device, class = void>
inline constexpr bool kDecodesChunks = false;
template <class Device>
inline constexpr bool kDecodesChunks<Device, std::enable_if_t<Device::kDecodesChunks>> = true;

template <class Device>
class UploadedFrames {
 public:
  explicit UploadedFrames(bb_context& context) : context_(context) {}

  void load(const bb_frames& frames) {
    arrays_.clear();
    stream_.reset();
    chunks_.reset();
    geometry_ = {arrays_.place(frames.panels, frames.panel_count), frames.panel_count,
                 static_cast<std::uint32_t>(frames.pixel_count), frames.is_sweep != 0};
    frame_count_ = frames.frame_count;
    // Enough pixels to fill a GPU and to outweigh the launches.
    batch_frames_ = std::min(std::clamp((1U << 25U) / geometry_.pixel_count, 1U, 8U), frame_count_);
    if constexpr (kDecodesChunks<Device>) {
      if (frames.read_frame != nullptr && frames.struct_size > offsetof(bb_frames, chunks) &&
          frames.chunks != nullptr) {
        // Each batch of chunks makes the host wait twice.
        batch_frames_ =
            std::min(std::clamp((1U << 27U) / geometry_.pixel_count, 1U, 8U), frame_count_);
        chunks_.emplace(context_, frames, batch_frames_);
        return;
      }
    }
    if (frames.read_frame != nullptr) {
      stream_.emplace(context_, frames, batch_frames_);
    } else {
      resident_ = arrays_.place<std::int32_t>(frames.pixels, frames.pixel_count * frame_count_);
    }
  }

  [[nodiscard]] const FrameGeometry& geometry() const { return geometry_; }
  [[nodiscard]] std::uint32_t batch_frames() const { return batch_frames_; }
  [[nodiscard]] std::size_t batch_bitmap_words() const {
    return std::size_t{batch_frames_} * geometry_.bitmap_words();
  }

  template <class Visit>
  void for_each_batch(const Visit& visit) {
    const auto visit_pixels = [&](std::uint32_t first, const std::int32_t* pixels) {
      visit(FrameBatch{geometry_, pixels, first, std::min(batch_frames_, frame_count_ - first)});
    };
    if constexpr (kDecodesChunks<Device>) {
      if (chunks_) return chunks_->for_each_batch(visit_pixels);
    }
    if (stream_) return stream_->for_each_batch(visit_pixels);
    for (std::uint32_t first = 0; first < frame_count_; first += batch_frames_)
      visit_pixels(first, resident_ + std::uint64_t{first} * geometry_.pixel_count);
  }

  // The same for work that needs no room for each frame: resident ones are a single batch.
  template <class Visit>
  void for_each_whole_batch(const Visit& visit) {
    if (stream_ || chunks_) return for_each_batch(visit);
    visit(FrameBatch{geometry_, resident_, 0, frame_count_});
  }

 private:
  bb_context& context_;
  DeviceArrays arrays_{context_};
  FrameGeometry geometry_{};
  std::uint32_t frame_count_ = 0;
  std::uint32_t batch_frames_ = 1;
  const std::int32_t* resident_ = nullptr;
  std::optional<typename Device::FrameStream> stream_;
  std::optional<ChunkStream<Device>> chunks_;
};

}  // namespace braggbench::ports
