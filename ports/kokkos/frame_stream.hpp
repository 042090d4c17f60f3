// Streamed frames on their way into the device's memory.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "ports/common/algorithms/frames/frame_ring.hpp"
#include "ports/kokkos/context.hpp"

namespace braggbench::ports::kokkos {

class FrameStream {
 public:
  FrameStream(bb_context& context, Parcels parcels, std::uint32_t batch_frames);
  FrameStream(bb_context& context, const bb_frames& frames, std::uint32_t batch_frames)
      : FrameStream(context, pixel_parcels(frames), batch_frames) {}

  void for_each_batch(const std::function<void(std::uint32_t, const std::int32_t*)>& visit);

 private:
  [[nodiscard]] Borrowed<std::int32_t> slot(std::uint32_t number) const {
    auto* pixels = reinterpret_cast<std::int32_t*>(slots_->data());
    return Borrowed<std::int32_t>(pixels + number * parcels_.most_words, parcels_.most_words);
  }

  Context& context_;
  Parcels parcels_;
  FrameRing ring_;
  std::unique_ptr<bb_buffer> slots_;
#ifdef BB_KOKKOS_GPU
  // One of each for each reader.
  std::vector<Space> queues_;
  std::vector<Kokkos::View<std::int32_t*, Kokkos::SharedHostPinnedSpace>> pinned_;
#endif
};

}  // namespace braggbench::ports::kokkos
