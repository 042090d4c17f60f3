#include <algorithm>
#include <numeric>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/integration_outputs.hpp"
#include "support/stopwatch.hpp"
#include "experiment/dials/outputs/frame_picture.hpp"
#include "experiment/dials/recorded_frames.hpp"
#include "experiment/dials/shadows/shadows.hpp"
#include "experiment/dials/widths/spot_widths.hpp"
#include "api/frame_analysis.hpp"

namespace braggbench::app {
namespace {

using expt::Integrated;
using expt::Recording;

void require_possible(const IntegrateArguments& arguments,
                      const std::vector<Recording>& recordings) {
  std::size_t frame_count = 0;
  for (const Recording& recording : recordings) {
    frame_count += recording.images.size();
    expt::require_images_exist(arguments.expt_file, recording);
  }
  if (arguments.pictured_frame > frame_count)
    reject("--png-frame {}: there are only {} frames", arguments.pictured_frame, frame_count);
  if (arguments.criteria.min_spot_size > arguments.criteria.max_spot_size)
    reject("--min-spot-size is above --max-spot-size, {}", arguments.criteria.max_spot_size);
}

// Gathers the results of one recording after the other.
class Integrator : public IntegrationResults {
 public:
  Integrator(const IntegrateArguments& arguments, const WorkingPort& port,
             std::span<expt::Experiment> experiments)
      : arguments_(arguments), port_(port), experiments_(experiments) {}

  void add(const Recording& recording) {
    const expt::RecordedFrames frames = timed_frames(recording);
    const SpotCriteria criteria = frames.unit.for_kernels(arguments_.criteria);
    estimate_widths(recording, frames, criteria);
    expt::Predictions predictions =
        predicting_.time([&] { return expt::predict(recording, arguments_.dmin_A); });
    shadows::Shadows shadows = decoding_.time([&] {
      return shadows::Shadows(frames.layout, recording.lattices.front().experiment->beam,
                              criteria.gain, frames.reader);
    });
    const IntegrationProblem problem(frames_of(masked(frames, shadows)), criteria,
                                     std::move(predictions.for_kernel), recording.lattices.size());
    std::vector<bb_reflection> sums =
        run_kernel([&] { return braggbench::integrate(port_, problem); });
    frames.unit.restore(sums);
    shadows.relabel({problem.view().predictions, sums.size()}, sums);
    for (std::size_t n = 0; n < sums.size(); ++n) {
      const expt::Lattice& lattice = recording.lattices[problem.view().predictions[n].lattice];
      if (static_cast<int>(sums[n].status) == BB_SUMMED && recording.is_sweep() &&
          expt::is_near_axis(predictions.reflections[n]))
        sums[n].status = kNearAxisStatus;
      reflections.push_back(
          {lattice.experiment, predictions.reflections[n], sums[n], frames.unit.gain});
    }

    const std::size_t pictured = arguments_.pictured_frame - 1 - frames_done_;  // may wrap round
    if (pictured < recording.images.size() && wants_picture(arguments_))
      png = draw_frame(problem.view(), sums, pictured);
    frames_done_ += recording.images.size();
    if (arguments_.spots_file.empty()) return;
    FoundSpots found = run_kernel([&] {  // it lists those in shadows too
      return shadows.found_any() ? find_spots(port_, {frames_of(frames), criteria})
                                 : find_spots(port_, problem.spot_finding());
    });
    frames.unit.restore(found.spots);
    spots_tsv += expt::encode_spot_rows(recording, found.spots);
  }

  [[nodiscard]] std::string times() const {
    return fmt::format("{} frame(s): decoding {:.3f} s, prediction {:.3f} s, kernels {:.3f} s",
                       frames_done_, decoding_.seconds(), predicting_.seconds(), kernel_seconds_);
  }

 private:
  void estimate_widths(const Recording& recording, const expt::RecordedFrames& frames,
                       const SpotCriteria& criteria) {
    const auto find = [this](const SpotFindingProblem& problem) {
      return run_kernel([&] { return find_spots(port_, problem); });
    };
    const expt::SpotSearch search{frames.layout, frames.reader, criteria, find};
    for (const std::string& message : expt::widen_profiles(recording, search, experiments_))
      say(message);
    for (const std::string& message : expt::estimate_spot_widths(recording, search, experiments_))
      say(message);
  }

  expt::RecordedFrames timed_frames(const Recording& recording) {
    expt::RecordedFrames frames =
        decoding_.time([&] { return expt::open_frames(recording, arguments_.gain); });
    frames.reader = [this, read = frames.reader](std::uint32_t frame,
                                                 std::span<std::int32_t> pixels) {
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
  static std::shared_ptr<const Frames> frames_of(const expt::RecordedFrames& frames) {
    if (frames.layout.frame_count == 1)
      return std::make_shared<Frames>(frames.layout, expt::read_all(frames.layout, frames.reader));
    return std::make_shared<Frames>(frames.layout, frames.reader);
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

  const IntegrateArguments& arguments_;
  const WorkingPort& port_;
  std::span<expt::Experiment> experiments_;
  std::size_t frames_done_ = 0;
  Stopwatch decoding_;
  Stopwatch predicting_;
  double kernel_seconds_ = 0;
};

void say_statuses(const std::vector<expt::Experiment>& experiments,
                  const std::vector<Integrated>& reflections) {
  using Counts = std::array<std::size_t, kReflectionStatuses.size()>;
  Counts all{};
  std::vector<Counts> by_lattice(experiments.size());
  for (const Integrated& row : reflections) {
    const auto status = static_cast<std::size_t>(row.sums.status);
    ++all.at(status);
    ++by_lattice[row.experiment - experiments.data()][status];
  }
  for (std::size_t n = 0; n < experiments.size(); ++n) {
    const Counts& counts = by_lattice[n];
    if (counts[BB_NO_REFERENCE] > 0 && counts[BB_SUMMED] == 0) {
      say(fmt::format(
          "warning: no spot shows round the predictions of lattice {}, so they cannot be summed. "
          "Check its model and --gain",
          experiments[n].lattice));
    } else if (std::reduce(counts.begin(), counts.end()) == counts[BB_OUTSIDE]) {
      say(fmt::format("warning: lattice {} has no prediction on its frames",
                      experiments[n].lattice));
    }
  }
  std::string summary = fmt::format("{} reflections: {} ok", reflections.size(), all[BB_SUMMED]);
  for (std::size_t status = 1; status < all.size(); ++status) {
    if (all[status] > 0)
      summary += fmt::format(", {} {}", all[status], kReflectionStatuses[status]);
  }
  say(summary);
}

}  // namespace

int integrate(const IntegrateArguments& arguments) {
  claim_integration_outputs(arguments);
  InputContext context;
  const InputFile list = read_file(arguments.expt_file);
  std::vector<expt::Experiment> experiments =
      expt::read_experiments(list, arguments.widths, context);
  const std::vector<Recording> recordings = expt::group_by_images(experiments);
  require_possible(arguments, recordings);
  require_possible_outputs(arguments, list, experiments);
  say_warnings(context.warnings());

  const WorkingPort port(arguments.port, "integration", arguments.device);
  say(fmt::format("using {} for {} lattice(s)", port.name_for("integration"), experiments.size()));
  Integrator results(arguments, port, experiments);
  with_progress("integrating", [&] {
    for (const Recording& recording : recordings) results.add(recording);
  });
  std::sort(results.reflections.begin(), results.reflections.end(),
            [](const Integrated& a, const Integrated& b) {
              return std::tie(a.experiment, a.prediction.z, a.prediction.index) <
                     std::tie(b.experiment, b.prediction.z, b.prediction.index);
            });

  write_outputs(arguments, list, experiments, results);
  say_statuses(experiments, results.reflections);
  say(results.times());
  return kSuccess;
}

}  // namespace braggbench::app
