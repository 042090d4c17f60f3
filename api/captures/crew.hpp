// The threads that work through the captures of one call. Each takes a whole still at a time, with
// a port of its own, so that one thread's decoding and refining overlap another's kernels.
#pragma once

#include <deque>
#include <mutex>

#include "api/braggbench.hpp"
#include "experiment/dials/shadows/tiles.hpp"
#include "experiment/refinement/spotted.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

class Crew {
 public:
  // What one thread keeps from capture to capture.
  struct Worker {
    const WorkingPort* port = nullptr;
    std::unique_ptr<WorkingPort> own_port;
    std::shared_ptr<expt::FrameCache> cache = std::make_shared<expt::FrameCache>();
    std::vector<std::int32_t> pixels;  // of its last still
    shadows::TilingCache tilings;
  };

  // All three must outlive it.
  Crew(const EngineOptions& options, const WorkingPort& port, const expt::Captures& captures);

  [[nodiscard]] const Log& log() const { return options_.log; }
  [[nodiscard]] const expt::Captures& captures() const { return captures_; }
  [[nodiscard]] std::size_t threads() const { return workers_.size(); }
  // It has the engine's own port, with all its threads.
  Worker& leader() { return leader_; }
  // Where the port allows several contexts, this one may work beside the leader's. Threads take
  // turns.
  void with_port_for_batches(const std::function<void(const WorkingPort&)>& work);

  // Calls work(n, worker) for each n under `count`, until one throws.
  void each(std::size_t count, const std::function<void(std::size_t, Worker&)>& work);

  // Names a frame that cannot be used, once. Any thread may call it.
  void skip(const std::string& why);
  // Sorted. It throws the first as an InputError if no frame at all was read.
  [[nodiscard]] std::vector<std::string> skipped(bool must_have_read = true) const;

  // The pixels of a capture. A still's are in the worker, and a sweep's damaged frames are skipped.
  // A still that is read again is not counted again.
  expt::RecordedFrames frames_of(const expt::Capture& capture, Worker& worker,
                                 bool is_again = false);
  void note_reading() { has_read_ = true; }
  // Their counts are in the frames' unit.
  FoundSpots spots_on(const expt::RecordedFrames& frames, const SpotCriteria& criteria,
                      Worker& worker);

  // Counts one of so many captures as done.
  void note_progress(std::size_t total);

 private:
  std::unique_ptr<WorkingPort> open_port(int threads) const;

  const EngineOptions& options_;
  const expt::Captures& captures_;
  Worker leader_;
  std::mutex batch_mutex_;
  std::unique_ptr<WorkingPort> batch_port_;
  std::deque<Worker> workers_;
  mutable std::mutex mutex_;
  std::set<std::string> skipped_;
  std::atomic<bool> has_read_ = false;
  std::size_t done_ = 0;
};

}  // namespace braggbench
