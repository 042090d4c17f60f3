// Threads that read a stream's frames ahead into a ring of slots, so that reading and copying
// overlap the work on earlier frames.
#pragma once

#include <cstdint>
#include <functional>

#include "model/frames.h"

namespace braggbench::ports {

// Throws the reader's reason.
void read_frame(const bb_frames& frames, std::uint32_t frame, std::int32_t* pixels);

// What is sent to the device for each frame.
struct Parcels {
  std::uint32_t count;
  std::size_t most_words;
  // Returns how many words it has written.
  std::function<std::size_t(std::uint32_t frame, std::int32_t* words)> fill;
};

Parcels pixel_parcels(const bb_frames& frames);

struct FrameRing {
  std::uint32_t frame_count;
  std::uint32_t batch_frames;
  std::uint32_t readers;

  // Whole batches: one to work on, and enough to keep every reader busy.
  [[nodiscard]] std::uint32_t slots() const;

  // Calls deliver(reader, frame, slot) for each frame on that reader's thread, and
  // visit(first_frame, first_slot) for each batch in turn on this one. When `visit` returns, the
  // batch's slots are used again. An exception from either ends it all and is rethrown.
  void run(const std::function<void(std::uint32_t, std::uint32_t, std::uint32_t)>& deliver,
           const std::function<void(std::uint32_t, std::uint32_t)>& visit) const;
};

}  // namespace braggbench::ports
