#include "campaign/rank_work.hpp"

#include <algorithm>
#include <utility>

namespace braggbench {
namespace {

// Each takes the memory of an image. A GPU makes one faster than one core sums it.
constexpr int kMostSummingThreads = 12;
constexpr int kMostCompressingThreads = 32;

}  // namespace

RankWork::RankWork(const CampaignOptions& options, const SerialExperiment& experiment,
                   const WorkingPort& port, int cores, Renderer::Note on_note)
    : options_(options),
      experiment_(experiment),
      renderer_(port, experiment.detector().pixel_count(), std::move(on_note)),
      encoder_(experiment.detector(), options.compression) {
  const std::uint64_t pixel_count = experiment.detector().pixel_count();
  const int threads =
      std::min(cores, options.statistics_only ? kMostSummingThreads : kMostCompressingThreads);
  // Frames are freed in order, so a few more keep all threads busy while one is late.
  for (CountsSlot& slot : renderer_.make_slots(threads + 1 + threads / 4))
    frames_.push_back({std::move(slot)});
  for (Check& check : checks_) {
    check.photons.resize(pixel_count);
    check.counts.resize(pixel_count);
  }
}

void RankWork::make(std::uint32_t image, std::size_t lane, const PartStandard& standard) {
  StageSeconds& seconds = totals_.stage_seconds;
  LapTimer timer;
  if (parts_.empty()) parts_age_.lap();
  parts_.try_emplace(lane, standard, image);
  seconds[Stage::write] += timer.seconds();

  Frame& frame = frame_of(totals_.images);
  store(frame);
  const auto pulse = std::make_shared<const Pulse>(experiment_, NoiseStream{options_.seed, image});
  const ImageSeconds rendering = renderer_.render(
      {&pulse->spots(), pulse->background(), pulse->stream(), pulse}, &frame.counts);
  seconds[Stage::spots] += rendering.spots;
  seconds[Stage::background] += rendering.background;
  seconds[Stage::noise] += rendering.noise;
  seconds[Stage::download] += rendering.download;

  frame.lane = lane;
  // A rank's first image too, so that no device goes unchecked, and its second, which is the first
  // to follow an `update`.
  frame.is_validated = totals_.images < 2 || image % options_.validate_every == 0;
  finish_checks_that_are_over();
  if (frame.is_validated) start_check(pulse);
  start_summing(frame);

  ++totals_.images;
  if (parts_age_.seconds() >= options_.checkpoint_s) end_parts();
}

void RankWork::end_parts() {
  for (std::size_t n = 0; n < frames_.size(); ++n) store(frame_of(totals_.images + n));
  // No part is kept that has an image known to be wrong.
  for (std::size_t n = 0; n < checks_.size(); ++n)
    finish_check(checks_.at((checks_started_ + n) % checks_.size()));
  LapTimer timer;
  for (auto& [lane, part] : parts_) part.commit();
  parts_.clear();
  totals_.stage_seconds[Stage::write] += timer.lap();
}

void RankWork::start_summing(Frame& frame) const {
  frame.work = std::async(std::launch::async, [&frame, this] {
    LapTimer timer;
    const std::span<const std::uint32_t> counts = frame.counts.fetch();
    frame.download_s = timer.lap();
    frame.record =
        options_.statistics_only ? record_of(counts) : encoder_.encode(counts, frame.chunk);
    frame.clipped = {};
    if (!options_.statistics_only && frame.record.brightest_counts > INT32_MAX)
      frame.clipped.add_counts(counts, {}, INT32_MAX);
    frame.encode_s = timer.lap();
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
  totals_.image_bytes += frame.chunk.size();
  parts_.at(frame.lane).add(frame.record, frame.chunk);
  seconds[Stage::write] += timer.lap();
  seconds[Stage::download] += frame.download_s;
  seconds[options_.statistics_only ? Stage::sum : Stage::compress] += frame.encode_s;
  totals_.clipped.add(frame.clipped);
}

void RankWork::start_check(std::shared_ptr<const Pulse> pulse) {
  Check& check = checks_.at(checks_started_++ % checks_.size());
  finish_check(check);
  const LapTimer copying;
  renderer_.download_photons(check.photons);
  // The very ones that are kept.
  std::ranges::copy(frame_of(totals_.images).counts.fetch(), check.counts.begin());
  totals_.stage_seconds[Stage::download] += copying.seconds();
  check.work = std::async(
      std::launch::async, [&check, pulse = std::move(pulse), precisions = renderer_.precisions()] {
        LapTimer timer;
        const CheckTotals totals = check_image(*pulse, precisions, check.photons, check.counts);
        check.seconds = timer.lap();
        return totals;
      });
}

void RankWork::finish_check(Check& check) {
  if (!check.work.valid()) return;
  LapTimer timer;
  totals_.checks.add(check.work.get());
  totals_.stage_seconds[Stage::wait] += timer.lap();
  totals_.stage_seconds[Stage::validate] += check.seconds;
}

// In their order, so that an error names the first wrong image.
void RankWork::finish_checks_that_are_over() {
  for (std::size_t n = 0; n < checks_.size(); ++n) {
    Check& check = checks_.at((checks_started_ + n) % checks_.size());
    if (check.work.valid() &&
        check.work.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      return;
    finish_check(check);
  }
}

}  // namespace braggbench
