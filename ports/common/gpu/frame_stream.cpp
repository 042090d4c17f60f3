#include "ports/common/gpu/frame_stream.hpp"

#include <algorithm>
#include <utility>

namespace braggbench::ports::gpu {

PinnedFrameStream::PinnedFrameStream(bb_context& context, Parcels parcels,
                                     std::uint32_t batch_frames)
    : context_(static_cast<QueuedContext&>(context)),
      parcels_(std::move(parcels)),
      ring_{parcels_.count, batch_frames, std::min(context_.readers(), parcels_.count)},
      slots_(context.allocate(ring_.slots() * slot_bytes())),
      readers_(ring_.readers) {
  for (Reader& reader : readers_) {
    reader = {context_.take_pinned(slot_bytes()), context_.make_stream()};
  }
}

void PinnedFrameStream::for_each_batch(
    const std::function<void(std::uint32_t, const std::int32_t*)>& visit) {
  const auto pixels_in = [&](std::uint32_t slot) {
    return reinterpret_cast<std::int32_t*>(slots_->data() + slot * slot_bytes());
  };
  const auto deliver = [&](std::uint32_t number, std::uint32_t frame, std::uint32_t slot) {
    const Reader& reader = readers_[number];
    const std::size_t words = parcels_.fill(frame, static_cast<std::int32_t*>(reader.pinned.get()));
    reader.stream->start_upload(pixels_in(slot), reader.pinned.get(), words * sizeof(std::int32_t));
    reader.stream->wait("copying a frame");
  };
  context_.synchronize();  // the slots were allocated in the context's stream
  ring_.run(deliver, [&](std::uint32_t first_frame, std::uint32_t slot) {
    visit(first_frame, pixels_in(slot));
    context_.synchronize();
  });
}

}  // namespace braggbench::ports::gpu
