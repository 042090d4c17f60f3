#include "api/captures/crew.hpp"

#include "api/logging.hpp"
#include "api/solving.hpp"
#include "experiment/dials/outputs/spot_tables.hpp"
#include "experiment/rules.hpp"
#include "runtime/own_ports.hpp"
#include "support/parallel.hpp"

namespace braggbench {
namespace {

// The port interface does not promise that two contexts may work at once.
bool allows_several_contexts(const WorkingPort& port) {
  const OwnPort* own = own_port_named(port.session().port().name);
  return own != nullptr && own->is_native;
}

}  // namespace

Crew::Crew(const EngineOptions& options, const WorkingPort& port, const expt::Captures& captures)
    : options_(options), captures_(captures) {
  leader_.port = &port;
  const std::size_t threads = options.threads > 0 ? options.threads : worker_count();
  workers_.resize(allows_several_contexts(port) ? threads : 1);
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
        const std::lock_guard lock(mutex_);
        const std::string name =
            options_.port.empty() ? leader_.port->session().port().name : options_.port;
        worker.own_port = std::make_unique<WorkingPort>(name, SpotFinding::kKernel,
                                                        DeviceChoice{options_.device, 1});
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

expt::RecordedFrames Crew::frames_of(const expt::Capture& capture, Worker& worker) {
  const expt::Recording recording{capture.experiment.images, {{&capture.experiment, 0}}};
  expt::RecordedFrames frames = expt::open_frames(recording, {}, worker.cache);
  const FrameReader read = cancellable(frames.reader, log());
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
  worker.pixels.resize(frames.layout.pixel_count());
  read(0, worker.pixels);
  has_read_ = true;
  frames.reader = [&worker](std::uint32_t /*frame*/, std::span<std::int32_t> pixels) {
    std::ranges::copy(worker.pixels, pixels.begin());
  };
  return frames;
}

FoundSpots Crew::spots_on(const expt::RecordedFrames& frames, const SpotCriteria& criteria,
                          Worker& worker) const {
  const SpotFinding search{{.layout = frames.layout, .reader = frames.reader},
                           frames.unit.for_kernels(criteria)};
  FoundSpots found =
      find_spots(*worker.port, search, frames.layout.is_sweep ? nullptr : worker.pixels.data());
  frames.unit.restore(found.spots);
  return found;
}

void Crew::note_progress(std::size_t total) {
  const std::lock_guard lock(mutex_);
  if (log().on_progress)
    log().on_progress(static_cast<double>(++done_) / static_cast<double>(total));
}

std::optional<SpottedFrames> search_capture(Crew& crew, std::size_t number,
                                            const SpotCriteria& criteria, Crew::Worker& worker) {
  try {
    expt::Capture capture = crew.captures().at(number, *worker.cache);
    expt::RecordedFrames frames = crew.frames_of(capture, worker);
    FoundSpots found = crew.spots_on(frames, criteria, worker);
    ReflTable table = expt::strong_table(capture, frames.layout, found, frames.unit.gain);
    return {{expt::spotted_from(std::move(capture), std::move(table)), std::move(frames),
             std::move(found)}};
  } catch (const InputError& error) {
    crew.skip(error.what());
    return {};
  }
}

void require_valid(const SpotOptions& options) {
  require_positive(options.gain, "gain");
  if (options.criteria.min_spot_size > options.criteria.max_spot_size)
    reject("--min-spot-size is above --max-spot-size, {}", options.criteria.max_spot_size);
  require_valid(options.criteria);
}

}  // namespace braggbench
