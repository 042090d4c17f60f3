#include "campaign/rank_work.hpp"

#include <algorithm>
#include <utility>

namespace braggbench {
namespace {

// Each takes the memory of an image. A GPU makes one faster than one core sums it.
constexpr int kMostSummingThreads = 6;
constexpr int kMostCompressingThreads = 32;

}  // namespace

RankWork::RankWork(const CampaignOptions& options, const SerialExperiment& experiment,
                   const WorkingPort& port, int cores)
    : options_(options),
      experiment_(experiment),
      renderer_(port, experiment.detector().pixel_count()) {
  const std::uint64_t pixel_count = experiment.detector().pixel_count();
  const int threads =
      std::min(cores, options.statistics_only ? kMostSummingThreads : kMostCompressingThreads);
  for (int n = 0; n <= threads; ++n)
    frames_.push_back(
        {std::vector<std::uint32_t>(pixel_count), ImageEncoder(experiment.detector())});
  check_.photons.resize(pixel_count);
  check_.counts.resize(pixel_count);
}

void RankWork::make(std::uint32_t image, const PartStandard& parts) {
  StageSeconds& seconds = totals_.stage_seconds;
  if (!part_) {
    part_age_.lap();
    part_.emplace(parts, image);
    seconds[Stage::write] += part_age_.seconds();
  }
  const auto pulse = std::make_shared<const Pulse>(experiment_, NoiseStream{options_.seed, image});
  const ImageSeconds rendering =
      renderer_.render({&pulse->spots(), pulse->background(), pulse->stream(), pulse});
  seconds[Stage::spots] += rendering.spots;
  seconds[Stage::background] += rendering.background;
  seconds[Stage::noise] += rendering.noise;

  Frame& frame = frame_of(totals_.images);
  store(frame);
  // A rank's first image too, so that no device goes unchecked, and its second, which is the first
  // to follow an `update`.
  frame.is_validated = totals_.images < 2 || image % options_.validate_every == 0;
  const bool check_is_over = check_.work.valid() && check_.work.wait_for(std::chrono::seconds(0)) ==
                                                        std::future_status::ready;
  if (frame.is_validated || check_is_over) finish_check();

  LapTimer timer;
  renderer_.download_counts(frame.counts);
  start_summing(frame);
  if (frame.is_validated) start_check(pulse);
  seconds[Stage::download] += timer.lap();

  ++totals_.images;
  if (part_age_.seconds() >= options_.checkpoint_s) end_part();
}

void RankWork::end_part() {
  if (!part_) return;
  for (std::size_t n = 0; n < frames_.size(); ++n) store(frame_of(totals_.images + n));
  finish_check();  // no part is kept that has an image known to be wrong
  LapTimer timer;
  part_->commit();
  part_.reset();
  totals_.stage_seconds[Stage::write] += timer.lap();
}

void RankWork::start_summing(Frame& frame) const {
  frame.work = std::async(std::launch::async, [&frame, compress = !options_.statistics_only] {
    LapTimer timer;
    frame.record = record_of(frame.counts);
    frame.sum_s = timer.lap();
    if (!compress) return;
    frame.clipped = {};
    if (frame.record.brightest_counts > INT32_MAX)
      frame.clipped.add_counts(frame.counts, {}, INT32_MAX);
    frame.encoder.encode(frame.counts);
    frame.compress_s = timer.lap();
  });
}

// Frees a frame, if it is in use.
void RankWork::store(Frame& frame) {
  if (!frame.work.valid()) return;
  StageSeconds& seconds = totals_.stage_seconds;
  LapTimer timer;
  frame.work.get();
  seconds[Stage::wait] += timer.lap();
  frame.record.validated = frame.is_validated ? 1 : 0;
  part_->add(frame.record, frame.encoder.chunk());
  seconds[Stage::write] += timer.lap();
  seconds[Stage::sum] += frame.sum_s;
  seconds[Stage::compress] += frame.compress_s;
  totals_.clipped.add(frame.clipped);
  totals_.image_bytes += frame.encoder.chunk().size();
}

void RankWork::start_check(std::shared_ptr<const Pulse> pulse) {
  renderer_.download_photons(check_.photons);
  check_.counts = frame_of(totals_.images).counts;  // the very ones that are kept
  check_.work = std::async(std::launch::async, [&check = check_, pulse = std::move(pulse),
                                                precisions = renderer_.precisions()] {
    LapTimer timer;
    const CheckTotals totals = check_image(*pulse, precisions, check.photons, check.counts);
    check.seconds = timer.lap();
    return totals;
  });
}

void RankWork::finish_check() {
  if (!check_.work.valid()) return;
  LapTimer timer;
  totals_.checks.add(check_.work.get());
  totals_.stage_seconds[Stage::wait] += timer.lap();
  totals_.stage_seconds[Stage::validate] += check_.seconds;
}

}  // namespace braggbench
