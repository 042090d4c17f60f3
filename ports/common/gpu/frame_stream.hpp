// Streamed frames on their way to the device. Each reader has a thread, a pinned frame and a stream
// of its own, so reading, copying and the kernels all overlap.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "ports/common/algorithms/frames/frame_ring.hpp"
#include "ports/common/gpu/queued_context.hpp"

namespace braggbench::ports::gpu {

class PinnedFrameStream {
 public:
  PinnedFrameStream(bb_context& context, Parcels parcels, std::uint32_t batch_frames);
  PinnedFrameStream(bb_context& context, const bb_frames& frames, std::uint32_t batch_frames)
      : PinnedFrameStream(context, pixel_parcels(frames), batch_frames) {}

  void for_each_batch(const std::function<void(std::uint32_t, const std::int32_t*)>& visit);

 private:
  struct Reader {
    std::shared_ptr<void> pinned;
    std::unique_ptr<Queue> stream;
  };

  [[nodiscard]] std::size_t slot_bytes() const {
    return parcels_.most_words * sizeof(std::int32_t);
  }

  QueuedContext& context_;
  Parcels parcels_;
  FrameRing ring_;
  std::unique_ptr<bb_buffer> slots_;
  std::vector<Reader> readers_;
};

}  // namespace braggbench::ports::gpu
