// Streamed frames that cross to the device compressed, and are decoded there.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ports/common/algorithms/frames/chunk_decoding.hpp"
#include "ports/common/interface/device_vector.hpp"

namespace braggbench::ports {

template <class Device>
class ChunkStream {
 public:
  ChunkStream(bb_context& context, const bb_frames& frames, std::uint32_t batch_frames)
      : context_(context),
        frames_(frames),
        batch_frames_(batch_frames),
        parcels_(chunk_parcels(frames)),
        stream_(context, parcels_, batch_frames),
        mask_(arrays_.place(frames.chunks->mask, (frames.pixel_count + 63) / 64)) {
    pixels_.resize(frames.pixel_count * batch_frames);
  }

  template <class Visit>
  void for_each_batch(const Visit& visit) {
    stream_.for_each_batch([&](std::uint32_t first, const std::int32_t* parcels) {
      decode(first, std::min(batch_frames_, frames_.frame_count - first), parcels);
      if (first == 0 && frames_.chunks->bins != nullptr) send_bins();
      visit(first, pixels_.data());
    });
  }

 private:
  // The host has the last word on a frame that the device cannot decode.
  void decode(std::uint32_t first, std::uint32_t count, const std::int32_t* parcels) {
    const std::uint64_t pixel_count = frames_.pixel_count;
    // A batch has at most 8 frames.
    auto* failures = reinterpret_cast<std::uint8_t*>(&(context_.mailbox().back() = 0));
    for (std::uint32_t n = 0; n < count; ++n) {
      const DecodeChunk step{{*frames_.chunks, static_cast<std::uint32_t>(pixel_count)},
                             parcels + n * parcels_.most_words,
                             mask_,
                             pixels_.data() + n * pixel_count,
                             failures + n};
      device_.each_team(step.count(), step);
    }
    context_.synchronize();
    for (std::uint32_t n = 0; n < count; ++n) {
      if (failures[n] == 0) continue;
      std::vector<std::int32_t> pixels(pixel_count);
      read_frame(frames_, first + n, pixels.data());
      const std::size_t frame_bytes = pixel_count * sizeof pixels[0];
      pixels_.range().buffer->write(n * frame_bytes, pixels.data(), frame_bytes);
    }
  }

  void send_bins() {
    DeviceVector<std::int32_t> bins(context_);
    std::int32_t* next =
        bins.resize(frames_.pixel_count / (BinPixels::kSide * BinPixels::kSide) + 1);
    std::for_each_n(frames_.panels, frames_.panel_count, [&](const bb_frame_panel& panel) {
      const BinPixels step{panel, pixels_.data(), next};
      device_.each(step.count(), step);
      next += step.count();
    });
    bins.range().buffer->read(0, frames_.chunks->bins, (next - bins.data()) * sizeof *next);
  }

  bb_context& context_;
  Device device_{context_};
  const bb_frames& frames_;
  std::uint32_t batch_frames_;
  Parcels parcels_;
  typename Device::FrameStream stream_;
  DeviceArrays arrays_{context_};
  const std::uint64_t* mask_;
  DeviceVector<std::int32_t> pixels_{context_};
};

}  // namespace braggbench::ports
