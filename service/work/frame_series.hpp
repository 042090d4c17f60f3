// All frames of some files or of an experiment list, numbered from 0, and kept open.
#pragma once

#include "experiment/dials/lists/captures.hpp"
#include "service/service.hpp"

namespace braggbench::service {

// Some frames that follow one another, and are read alike.
struct Stretch {
  expt::RecordedFrames frames;
  std::vector<std::shared_ptr<const expt::Capture>> captures;  // of each frame
  std::uint32_t first_in_capture = 0;                          // 0 for stills

  // Counted from the start of its still or sweep.
  [[nodiscard]] std::uint32_t in_capture(std::uint32_t frame) const {
    return captures.at(frame)->experiment.scan ? first_in_capture + frame : 0;
  }
};

class FrameSeries {
 public:
  FrameSeries(FrameFiles files, std::optional<double> gain);

  [[nodiscard]] const FrameFiles& files() const { return files_; }
  // False once a file has been written again.
  [[nodiscard]] bool is_current() const;
  [[nodiscard]] std::uint64_t size() const { return starts_.back(); }
  // Empty unless the headers give no geometry. The captures then have a nominal one.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }
  void require_geometry() const;

  [[nodiscard]] const expt::Captures& captures() const { return *captures_; }
  [[nodiscard]] const std::shared_ptr<expt::FrameCache>& cache() const { return cache_; }
  [[nodiscard]] std::size_t capture_of(std::uint64_t frame) const;
  // As many as can be read together, and at least one.
  Stretch stretch(std::uint64_t first, std::uint64_t most);

 private:
  std::shared_ptr<const expt::Capture> capture_at(std::size_t number);

  FrameFiles files_;
  std::string versions_;
  std::shared_ptr<expt::FrameCache> cache_ = std::make_shared<expt::FrameCache>();
  std::unique_ptr<expt::Captures> captures_;
  std::string doubt_;
  std::vector<std::uint64_t> starts_{0};  // of each capture, and the end of the last
  std::pair<std::size_t, std::shared_ptr<const expt::Capture>> last_capture_;
  std::pair<std::size_t, std::optional<expt::RecordedFrames>> last_sweep_;
};

}  // namespace braggbench::service
