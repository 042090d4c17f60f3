#include "ports/common/algorithms/frames/frame_ring.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

namespace braggbench::ports {
namespace {

// What the threads tell one another.
struct Progress {
  std::mutex mutex;
  std::condition_variable changed;
  std::uint32_t taken = 0;               // frames that a reader has started on
  std::uint32_t visited = 0;             // frames whose slots are free again
  std::vector<std::uint32_t> delivered;  // by batch
  std::exception_ptr error;

  template <class Change>
  void announce(const Change& change) {
    const std::lock_guard lock(mutex);
    change();
    changed.notify_all();
  }

  template <class Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (...) {
      announce([&] { error = error ? error : std::current_exception(); });
    }
  }
};

}  // namespace

void read_frame(const bb_frames& frames, std::uint32_t frame, std::int32_t* pixels) {
  bb_text reason{};
  if (frames.read_frame(frames.reader, frame, pixels, &reason) != BB_OK)
    throw std::runtime_error(reason.text);
}

Parcels pixel_parcels(const bb_frames& frames) {
  return {frames.frame_count, frames.pixel_count,
          [&frames](std::uint32_t frame, std::int32_t* pixels) {
            read_frame(frames, frame, pixels);
            return frames.pixel_count;
          }};
}

std::uint32_t FrameRing::slots() const {
  const auto batches_for = [&](std::uint32_t frames) { return (frames - 1) / batch_frames + 1; };
  return batch_frames * std::min(batches_for(readers) + 2, batches_for(frame_count));
}

void FrameRing::run(const std::function<void(std::uint32_t, std::uint32_t, std::uint32_t)>& deliver,
                    const std::function<void(std::uint32_t, std::uint32_t)>& visit) const {
  Progress progress;
  progress.delivered.resize(frame_count / batch_frames + 1);
  const auto read = [&](std::uint32_t reader) {
    for (;;) {
      std::unique_lock lock(progress.mutex);
      progress.changed.wait(lock, [&] {
        return progress.error || progress.taken == frame_count ||
               progress.taken - progress.visited < slots();
      });
      if (progress.error || progress.taken == frame_count) return;
      const std::uint32_t frame = progress.taken++;
      lock.unlock();
      deliver(reader, frame, frame % slots());
      progress.announce([&] { ++progress.delivered[frame / batch_frames]; });
    }
  };
  std::vector<std::thread> threads;
  progress.attempt([&] {
    for (std::uint32_t reader = 0; reader < readers; ++reader)
      threads.emplace_back([&, reader] { progress.attempt([&] { read(reader); }); });
    for (std::uint32_t first = 0; first < frame_count; first += batch_frames) {
      const std::uint32_t count = std::min(batch_frames, frame_count - first);
      std::unique_lock lock(progress.mutex);
      progress.changed.wait(lock, [&] {
        return progress.error || progress.delivered[first / batch_frames] == count;
      });
      if (progress.error) return;
      lock.unlock();
      visit(first, first % slots());
      progress.announce([&] { progress.visited += count; });
    }
  });
  for (std::thread& thread : threads) thread.join();
  if (progress.error) std::rethrow_exception(progress.error);
}

}  // namespace braggbench::ports
