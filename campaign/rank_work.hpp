// One rank's share of a campaign. The main thread drives the port and writes. Meanwhile other
// threads sum and compress the images before, and one compares a sampled image with the reference.
#pragma once

#include <deque>
#include <future>
#include <optional>
#include <vector>

#include "bench/campaign_figures.hpp"
#include "campaign/files/part_file.hpp"
#include "campaign/image_check.hpp"
#include "campaign/options.hpp"
#include "formats/images/clipping.hpp"
#include "support/lap_timer.hpp"

namespace braggbench {

struct RankTotals {
  std::uint64_t images = 0;
  std::uint64_t image_bytes = 0;
  StageSeconds stage_seconds;
  CheckTotals checks;
  Clipping clipped;
};

class RankWork {
 public:
  // It allocates all that it needs for any number of images. Its arguments must outlive it.
  RankWork(const CampaignOptions& options, const SerialExperiment& experiment,
           const WorkingPort& port, int cores);

  // Within a part, each image must be the one after the last. A part ends by itself at a
  // checkpoint.
  void make(std::uint32_t image, const PartStandard& parts);
  void end_part();

  [[nodiscard]] const RankTotals& totals() const { return totals_; }
  [[nodiscard]] ImagePrecisions precisions() const { return renderer_.precisions(); }

 private:
  // Room for an image on the host.
  struct Frame {
    std::vector<std::uint32_t> counts;
    ImageEncoder encoder;
    bool is_validated = false;
    ImageRecord record{};
    Clipping clipped{};
    double sum_s = 0;
    double compress_s = 0;
    std::future<void> work{};  // last, so that it is waited for before the rest goes
  };

  struct Check {
    std::vector<double> photons;
    std::vector<std::uint32_t> counts;
    double seconds = 0;
    std::future<CheckTotals> work{};
  };

  void start_summing(Frame& frame) const;
  void store(Frame& frame);
  void start_check(std::shared_ptr<const Pulse> pulse);
  void finish_check();
  Frame& frame_of(std::uint64_t turn) { return frames_[turn % frames_.size()]; }

  const CampaignOptions& options_;
  const SerialExperiment& experiment_;
  Renderer renderer_;
  std::deque<Frame> frames_;  // used in turn
  Check check_;
  std::optional<PartWriter> part_;
  LapTimer part_age_;
  RankTotals totals_;
};

}  // namespace braggbench
