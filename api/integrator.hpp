// Integrates measured frames: widths, predictions, shadows, and then the kernel.
#pragma once

#include "api/captures/still_series.hpp"
#include "api/logging.hpp"
#include "api/solving.hpp"
#include "experiment/dials/outputs/frame_picture.hpp"
#include "experiment/dials/outputs/reflection_table.hpp"
#include "experiment/dials/recorded_frames.hpp"
#include "experiment/dials/shadows/shadows.hpp"
#include "experiment/dials/widths/spot_widths.hpp"
#include "support/stopwatch.hpp"

namespace braggbench {

// Gathers the results of one recording after the other.
class Integrator {
 public:
  Integrator(const IntegrationOptions& options, const WorkingPort& port, const Log& log,
             std::span<expt::Experiment> experiments, shadows::TilingCache& tilings)
      : options_(options), port_(port), log_(log), experiments_(experiments), tilings_(tilings) {}

  void add(const expt::Recording& recording) {
    add(recording, decoding_.time([&] { return expt::open_frames(recording, options_.gain); }));
  }

  // A still that has been read already may be given in `pixels`, where it is then masked. That
  // serves no picture and no list of spots.
  void add(const expt::Recording& recording, const expt::RecordedFrames& opened,
           std::span<std::int32_t> pixels = {}) {
    const expt::RecordedFrames frames = timed(opened);
    const SpotCriteria criteria = frames.unit.for_kernels(options_.criteria);
    estimate_widths(recording, frames, criteria);
    expt::Predictions predictions =
        predicting_.time([&] { return expt::predict(recording, options_.dmin_A); });
    shadows::Shadows shadows = decoding_.time([&] {
      const expt::Beam& beam = recording.lattices.front().experiment->beam;
      return shadows::Shadows(frames.layout, tilings_.tiling_for(frames.layout.panels, beam),
                              criteria.gain, frames.reader);
    });
    if (!pixels.empty()) shadows.mask(0, pixels);
    const Integration problem{
        {pixels.empty() ? frames_of(masked(frames, shadows))
                        : Frames{.layout = frames.layout, .reader = frames.reader},
         criteria},
        std::move(predictions.for_kernel),
        count_of(recording.lattices)};
    std::vector<bb_reflection> sums =
        run_kernel([&] { return braggbench::integrate(port_, problem, pixels.data()); });
    keep(recording, predictions.reflections, problem, shadows, frames.unit, sums);

    const std::size_t pictured = options_.pictured_frame - 1 - frames_done_;  // may wrap round
    if (pictured < recording.images.size() && options_.files.contains(IntegrationFile::png))
      png = draw_frame(problem.view(), sums, pictured);
    frames_done_ += recording.images.size();
    if (!options_.files.contains(IntegrationFile::spots_tsv)) return;
    FoundSpots found = run_kernel([&] {  // it lists those in shadows too
      return shadows.found_any() ? find_spots(port_, {frames_of(frames), criteria})
                                 : find_spots(port_, problem.spot_finding);
    });
    frames.unit.restore(found.spots);
    spots_tsv += expt::encode_spot_rows(recording, found.spots);
  }

  // A GPU that can decode the still sums it at once, and gives its bins. Only if those show a
  // further shadow is it read on the host, and summed again. This serves no picture and no list of
  // spots.
  void add_of_series(const expt::Recording& still, const expt::RecordedFrames& frames,
                     const StillSeries& series, std::vector<std::int32_t>& room, bool is_in_room) {
    const SpotCriteria criteria = frames.unit.for_kernels(options_.criteria);
    estimate_widths(still, frames, criteria);
    expt::Predictions predictions = expt::predict(still, options_.dmin_A);
    shadows::Shadows shadows = series.shadows().fixed();
    const FrameReader read = [&](std::uint32_t frame, std::span<std::int32_t> pixels) {
      frames.reader(frame, pixels);
      shadows.mask_fixed(pixels);
    };
    Integration problem{{{.layout = frames.layout, .reader = read}, criteria},
                        std::move(predictions.for_kernel),
                        count_of(still.lattices)};
    std::optional<FrameChunks>& chunks = problem.spot_finding.frames.chunks;
    if (decodes_chunks(port_)) chunks = series.chunks_of(still.images[0].frame);
    std::vector<bb_reflection> sums;
    std::vector<std::int32_t> bins(series.shadows().bin_count());
    if (chunks) {
      chunks->format.bins = bins.data();
      sums = braggbench::integrate(port_, problem);
    } else {
      if (!is_in_room) {
        room.resize(frames.layout.pixel_count());
        frames.reader(0, room);
      }
      shadows.mask_fixed(room);
      bins = shadows::in_bins(frames.layout.panels, room);
    }
    const bool has_further_shadow = series.shadows().shows_further_shadow(bins);
    if (has_further_shadow) {
      if (chunks) room = expt::read_all(frames.layout, read);
      shadows.mask(0, room);
    }
    if (has_further_shadow || !chunks) sums = braggbench::integrate(port_, problem, room.data());
    keep(still, predictions.reflections, problem, shadows, frames.unit, sums);
  }

  // By lattice, and then by z.
  void sort_reflections() {
    std::ranges::sort(reflections, {}, [](const expt::Integrated& row) {
      return std::tie(row.experiment, row.prediction.z, row.prediction.index);
    });
  }

  [[nodiscard]] std::string times() const {
    return fmt::format("{} frame(s): decoding {:.3f} s, prediction {:.3f} s, kernels {:.3f} s",
                       frames_done_, decoding_.seconds(), predicting_.seconds(), kernel_seconds_);
  }

  std::vector<expt::Integrated> reflections;
  std::string spots_tsv{expt::kSpotsHeader};
  std::string png;

 private:
  void keep(const expt::Recording& recording, std::span<const expt::Prediction> predicted,
            const Integration& problem, const shadows::Shadows& shadows,
            const expt::PixelUnit& unit, std::span<bb_reflection> sums) {
    unit.restore(sums);
    shadows.relabel(problem.predictions, sums);
    for (std::size_t n = 0; n < sums.size(); ++n) {
      const expt::Lattice& lattice = recording.lattices[problem.predictions[n].lattice];
      if (static_cast<int>(sums[n].status) == BB_SUMMED && recording.is_sweep() &&
          expt::is_near_axis(predicted[n]))
        sums[n].status = kNearAxisStatus;
      reflections.push_back({lattice.experiment, predicted[n], sums[n], unit.gain});
    }
  }

  void estimate_widths(const expt::Recording& recording, const expt::RecordedFrames& frames,
                       const SpotCriteria& criteria) {
    const auto find = [this](const SpotFinding& problem) {
      return run_kernel([&] { return find_spots(port_, problem); });
    };
    // The sums need pixels on the host, where the shadows are found, but these searches do not.
    const expt::SpotSearch search{frames.layout, frames.reader, criteria, find,
                                  recording.images.size() > 1
                                      ? cancellable(streamed_for(port_, frames).chunks, log_)
                                      : std::nullopt};
    for (const std::string& message : expt::widen_profiles(recording, search, experiments_))
      tell(log_, message);
    for (const std::string& message : expt::estimate_spot_widths(recording, search, experiments_))
      tell(log_, message);
  }

  expt::RecordedFrames timed(expt::RecordedFrames frames) {
    frames.reader = [this, read = cancellable(frames.reader, log_)](
                        std::uint32_t frame, std::span<std::int32_t> pixels) {
      decoding_.time([&] { read(frame, pixels); });
    };
    return frames;
  }

  expt::RecordedFrames masked(expt::RecordedFrames frames, shadows::Shadows& shadows) {
    frames.reader = [this, &shadows, read = frames.reader](std::uint32_t frame,
                                                           std::span<std::int32_t> pixels) {
      read(frame, pixels);
      decoding_.time([&] { shadows.mask(frame, pixels); });
    };
    return frames;
  }

  // A lone still is decoded once. All else is streamed, so that memory does not grow with it.
  static Frames frames_of(const expt::RecordedFrames& frames) {
    if (frames.layout.frame_count == 1)
      return {frames.layout, expt::read_all(frames.layout, frames.reader)};
    return {.layout = frames.layout, .reader = frames.reader};
  }

  // A kernel's time is that in which no frame was being decoded for it.
  template <class Kernel>
  std::invoke_result_t<Kernel> run_kernel(Kernel kernel) {
    const double decoded_before = decoding_.seconds();
    Stopwatch running;
    auto result = running.time(kernel);
    kernel_seconds_ += running.seconds() - (decoding_.seconds() - decoded_before);
    return result;
  }

  const IntegrationOptions& options_;
  const WorkingPort& port_;
  const Log& log_;
  std::span<expt::Experiment> experiments_;
  shadows::TilingCache& tilings_;
  std::size_t frames_done_ = 0;
  Stopwatch decoding_;
  Stopwatch predicting_;
  double kernel_seconds_ = 0;
};

}  // namespace braggbench
