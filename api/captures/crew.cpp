#include "api/captures/crew.hpp"

#include "api/captures/frame_batches.hpp"
#include "api/logging.hpp"
#include "api/solving.hpp"
#include "support/parallel.hpp"

namespace braggbench {

Crew::Crew(const EngineOptions& options, const WorkingPort& port, const expt::Captures& captures)
    : options_(options), captures_(captures) {
  leader_.port = &port;
  const std::size_t threads = options.threads > 0 ? options.threads : worker_count();
  workers_.resize(allows_several_contexts(port) ? threads : 1);
}

std::unique_ptr<WorkingPort> Crew::open_port(int threads) const {
  const std::lock_guard lock(mutex_);
  const std::string name =
      options_.port.empty() ? leader_.port->session().port().name : options_.port;
  return std::make_unique<WorkingPort>(name, SpotFinding::kKernel,
                                       DeviceChoice{options_.device, threads});
}

void Crew::with_port_for_batches(const std::function<void(const WorkingPort&)>& work) {
  const std::lock_guard lock(batch_mutex_);
  if (!batch_port_ && allows_several_contexts(*leader_.port))
    batch_port_ = open_port(options_.threads);
  work(batch_port_ ? *batch_port_ : *leader_.port);
}

void Crew::each(std::size_t count, const std::function<void(std::size_t, Worker&)>& work) {
  const bool is_alone = count == 1 || workers_.size() == 1;
  std::atomic<bool> has_failed = false;
  const auto take = [&](std::uint64_t n, std::size_t number) {
    if (has_failed) return;
    try {
      stop_if_cancelled(log());
      Worker& worker = is_alone ? leader_ : workers_[number];
      if (worker.port == nullptr) {
        worker.own_port = open_port(1);
        worker.port = worker.own_port.get();
      }
      work(n, worker);
    } catch (...) {
      has_failed = true;
      throw;
    }
  };
  in_parallel(count, 1, take, workers_.size());
}

void Crew::skip(const std::string& why) {
  const std::lock_guard lock(mutex_);
  // If it is the only one, it ends the call as an error instead.
  if (skipped_.insert(why).second && (captures_.size() > 1 || captures_.is_sweep(0)))
    tell(log(), "warning: skipped, since " + why);
}

std::vector<std::string> Crew::skipped(bool must_have_read) const {
  const std::lock_guard lock(mutex_);
  if (must_have_read && !has_read_ && !skipped_.empty())
    reject("{}{}", skipped_.size() > 1 ? "no frame could be read; " : "", *skipped_.begin());
  return {skipped_.begin(), skipped_.end()};
}

expt::RecordedFrames Crew::frames_of(const expt::Capture& capture, Worker& worker, bool is_again) {
  const expt::Recording recording{capture.experiment.images, {{&capture.experiment, 0}}};
  expt::RecordedFrames frames = expt::open_frames(recording, {}, worker.cache);
  const FrameReader read = is_again ? frames.reader : cancellable(frames.reader, log());
  if (recording.is_sweep()) {
    frames.reader = [this, read](std::uint32_t frame, std::span<std::int32_t> pixels) {
      try {
        read(frame, pixels);
        has_read_ = true;
      } catch (const InputError& error) {
        skip(error.what());
        std::ranges::fill(pixels, BB_MASKED_PIXEL);
      }
    };
    return frames;
  }
  frames.chunks = nullptr;
  worker.pixels.resize(frames.layout.pixel_count());
  read(0, worker.pixels);
  has_read_ = true;
  frames.reader = [&worker](std::uint32_t /*frame*/, std::span<std::int32_t> pixels) {
    std::ranges::copy(worker.pixels, pixels.begin());
  };
  return frames;
}

FoundSpots Crew::spots_on(const expt::RecordedFrames& frames, const SpotCriteria& criteria,
                          Worker& worker) {
  SpotFinding search{streamed_for(*worker.port, frames), frames.unit.for_kernels(criteria)};
  search.frames.chunks = cancellable(search.frames.chunks, log());
  FoundSpots found =
      find_spots(*worker.port, search, frames.layout.is_sweep ? nullptr : worker.pixels.data());
  if (search.frames.chunks) has_read_ = true;
  frames.unit.restore(found.spots);
  return found;
}

void Crew::note_progress(std::size_t total) {
  const std::lock_guard lock(mutex_);
  if (log().on_progress)
    log().on_progress(static_cast<double>(++done_) / static_cast<double>(total));
}

}  // namespace braggbench
