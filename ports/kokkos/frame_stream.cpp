#include "ports/kokkos/frame_stream.hpp"

#include <algorithm>
#include <utility>

#include "ports/kokkos/launch.hpp"

namespace braggbench::ports::kokkos {

FrameStream::FrameStream(bb_context& context, Parcels parcels, std::uint32_t batch_frames)
    : context_(static_cast<Context&>(context)),
      parcels_(std::move(parcels)),
      ring_{parcels_.count, batch_frames, std::min(context_.readers(), parcels_.count)},
      slots_(context.allocate((kOnGpu ? ring_.slots() : batch_frames) * parcels_.most_words *
                              sizeof(std::int32_t))) {
#ifdef BB_KOKKOS_GPU
  queues_ =
      Kokkos::Experimental::partition_space(context_.space(), std::vector<int>(ring_.readers, 1));
  while (pinned_.size() < ring_.readers) {
    pinned_.push_back(
        uninitialised<std::int32_t, Kokkos::SharedHostPinnedSpace>("frame", parcels_.most_words));
  }
#endif
}

#ifdef BB_KOKKOS_GPU

// Each reader has a thread, a pinned frame and a queue of its own, so reading, copying and the
// kernels all overlap.
void FrameStream::for_each_batch(
    const std::function<void(std::uint32_t, const std::int32_t*)>& visit) {
  const auto deliver = [&](std::uint32_t reader, std::uint32_t frame, std::uint32_t number) {
    const std::pair<std::size_t, std::size_t> filled{0,
                                                     parcels_.fill(frame, pinned_[reader].data())};
    Kokkos::deep_copy(queues_[reader], Kokkos::subview(slot(number), filled),
                      Kokkos::subview(pinned_[reader], filled));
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
  const Parcels& parcels;
  std::uint32_t first;
  std::int32_t* slots;

  void operator()(std::uint32_t number) const {
    parcels.fill(first + number, slots + number * parcels.most_words);
  }
};

}  // namespace

// Kokkos's own threads read the frames of a batch together, and then work on it together.
void FrameStream::for_each_batch(
    const std::function<void(std::uint32_t, const std::int32_t*)>& visit) {
  for (std::uint32_t first = 0; first < ring_.frame_count; first += ring_.batch_frames) {
    run_tasks(context_, std::min(ring_.batch_frames, ring_.frame_count - first), 1,
              ReadFrame{parcels_, first, slot(0).data()});
    visit(first, slot(0).data());
  }
}

#endif

}  // namespace braggbench::ports::kokkos
