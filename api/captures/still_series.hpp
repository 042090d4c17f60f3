// What the stills of one long file have in common for their integration.
#pragma once

#include "experiment/dials/shadows/series_shadows.hpp"

namespace braggbench {

class StillSeries {
 public:
  StillSeries(const expt::Experiment& still, const expt::RecordedFrames& sample,
              const FrameFile& file);

  [[nodiscard]] const shadows::SeriesShadows& shadows() const { return shadows_; }
  // Of one frame of the file, with the fixed shadows masked. Nothing unless a GPU can decode it.
  [[nodiscard]] std::optional<FrameChunks> chunks_of(std::uint32_t frame) const;

 private:
  shadows::SeriesShadows shadows_;
  std::optional<FrameChunks> chunks_;  // numbered as in the file
};

// Several threads may use it at once.
class StillSeriesCache {
 public:
  // Null if the still's file is too short to gain from one.
  std::shared_ptr<const StillSeries> series_of(const expt::Experiment& still,
                                               const std::shared_ptr<expt::FrameCache>& cache);

 private:
  std::mutex mutex_;
  // For the latest two, since some threads still finish one file when others start the next.
  std::vector<std::pair<expt::Experiment, std::shared_ptr<const StillSeries>>> kept_;
};

}  // namespace braggbench
