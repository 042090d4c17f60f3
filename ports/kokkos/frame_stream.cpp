#include "ports/kokkos/frame_stream.hpp"

#include <algorithm>

#include "ports/kokkos/launch.hpp"

namespace braggbench::ports::kokkos {

FrameStream::FrameStream(bb_context& context, const bb_frames& frames, std::uint32_t batch_frames)
    : context_(static_cast<Context&>(context)),
      frames_(frames),
      ring_{frames.frame_count, batch_frames, std::min(context_.readers(), frames.frame_count)},
      slots_(context.allocate((kOnGpu ? ring_.slots() : batch_frames) * frames.pixel_count *
                              sizeof(std::int32_t))) {
#ifdef BB_KOKKOS_GPU
  queues_ =
      Kokkos::Experimental::partition_space(context_.space(), std::vector<int>(ring_.readers, 1));
  while (pinned_.size() < ring_.readers) {
    pinned_.push_back(
        uninitialised<std::int32_t, Kokkos::SharedHostPinnedSpace>("frame", frames.pixel_count));
  }
#endif
}

#ifdef BB_KOKKOS_GPU

// Each reader has a thread, a pinned frame and a queue of its own, so reading, copying and the
// kernels all overlap.
void FrameStream::for_each_batch(
    const std::function<void(std::uint32_t, const std::int32_t*)>& visit) {
  const auto deliver = [&](std::uint32_t reader, std::uint32_t frame, std::uint32_t number) {
    read_frame(frames_, frame, pinned_[reader].data());
    Kokkos::deep_copy(queues_[reader], slot(number), pinned_[reader]);
    queues_[reader].fence();
  };
  context_.synchronize();  // the slots come from the pool, and earlier kernels may still use them
  ring_.run(deliver, [&](std::uint32_t first_frame, std::uint32_t number) {
    visit(first_frame, slot(number).data());
    context_.synchronize();
  });
}

#else

namespace {

struct ReadFrame {
  const bb_frames& frames;
  std::uint32_t first;
  std::int32_t* slots;

  void operator()(std::uint32_t number) const {
    read_frame(frames, first + number, slots + number * frames.pixel_count);
  }
};

}  // namespace

// Kokkos's own threads read the frames of a batch together, and then work on it together.
void FrameStream::for_each_batch(
    const std::function<void(std::uint32_t, const std::int32_t*)>& visit) {
  for (std::uint32_t first = 0; first < ring_.frame_count; first += ring_.batch_frames) {
    run_tasks(context_, std::min(ring_.batch_frames, ring_.frame_count - first), 1,
              ReadFrame{frames_, first, slot(0).data()});
    visit(first, slot(0).data());
  }
}

#endif

}  // namespace braggbench::ports::kokkos
