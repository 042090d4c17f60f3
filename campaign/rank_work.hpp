// One rank's share of a campaign. The main thread drives the port. Meanwhile other threads
// download, sum, compress and write the images before, and compare sampled ones with the reference.
#pragma once

#include <array>
#include <deque>
#include <future>
#include <map>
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
           const WorkingPort& port, int cores, Renderer::Note on_note);

  // Each lane has an open part, in which an image must be the one after the last. The parts end by
  // themselves at a checkpoint.
  void make(std::uint32_t image, std::size_t lane, const PartStandard& standard);
  void end_parts();

  [[nodiscard]] const RankTotals& totals() const { return totals_; }
  [[nodiscard]] ImagePrecisions precisions() const { return renderer_.precisions(); }

 private:
  // Room for an image on its way to the file.
  struct Frame {
    CountsSlot counts;
    std::vector<std::uint8_t> chunk{};
    std::size_t lane = 0;
    bool is_validated = false;
    ImageRecord record{};
    Clipping clipped{};
    double download_s = 0;
    double encode_s = 0;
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
  void finish_check(Check& check);
  void finish_checks_that_are_over();
  Frame& frame_of(std::uint64_t turn) { return frames_[turn % frames_.size()]; }

  const CampaignOptions& options_;
  const SerialExperiment& experiment_;
  Renderer renderer_;
  ImageEncoder encoder_;
  std::deque<Frame> frames_;     // used in turn
  std::array<Check, 2> checks_;  // likewise
  std::uint64_t checks_started_ = 0;
  std::map<std::size_t, PartWriter> parts_;  // by lane
  LapTimer parts_age_;
  RankTotals totals_;
};

}  // namespace braggbench
