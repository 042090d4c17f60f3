#include "bench/campaign/campaign.hpp"

#include <fstream>

#include <fmt/format.h>

#include "bench/campaign/rank_work.hpp"
#include "bench/campaign/stop_request.hpp"
#include "bench/campaign/watchdog.hpp"
#include "bench/harness.hpp"
#include "datasets/campaign/folder.hpp"
#include "datasets/campaign/master_file.hpp"
#include "datasets/limits.hpp"
#include "validate/child_process.hpp"
#include "validate/direct_sum_solver.hpp"

namespace braggbench {
namespace {

// A reader holds every part open, and most shells allow 1,024 open files.
constexpr std::size_t kPartsWithinUsualFileLimit = 900;

struct RankReport {
  RankTotals totals;
  double seconds = 0;
  int device = 0;
  std::uint64_t peak_memory_bytes = 0;
  int stop_signal = 0;
};

// Unlike getrusage's, this figure does not start at the launcher's.
std::uint64_t peak_memory_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

class Campaign {
 public:
  Campaign(const CampaignOptions& options, const CampaignEvents& events, const Ranks& ranks,
           Watchdog& watchdog)
      : options_(options),
        events_(events),
        ranks_(ranks),
        watchdog_(watchdog),
        source_(find_case(options.case_name)),
        folder_(options.folder) {}

  void run() {
    Run run = start_run(options_.seed);
    LapTimer timer;
    build_experiment();
    port_ = open_rank_port(options_.port, ranks_);
    RankWork work(options_, *experiment_, *port_.working, ranks_.cores());
    add_blank_result(work.precisions(), run);
    const ImageRanges missing = plan();
    const double setup_s = timer.lap();

    std::vector<RankReport> reports;
    try {
      reports = make_images(work, share_of(missing, ranks_.own(), ranks_.count()));
    } catch (const PortError& error) {
      run.results.front().verdict = verdict_of(error);
      events_.on_result(run, folder_.result_file());
      throw;
    }
    if (ranks_.own() != 0) return;

    const double images_s = timer.lap();
    write_master();
    if (missing.empty()) return;
    Result& result = run.results.front();
    add_reports(reports, result);
    CampaignFigures& figures = *result.campaign;
    figures.setup_seconds = setup_s;
    figures.master_seconds = timer.lap();
    figures.images_per_second =
        static_cast<double>(figures.images) / (images_s + figures.master_seconds);
    events_.on_result(run, folder_.result_file());
  }

 private:
  void note_once(const std::string& text) const {
    if (ranks_.own() == 0) events_.on_note(text);
  }

  [[nodiscard]] std::string variant() const {
    return port_.working->variant_for("simulation")->name;
  }

  void build_experiment() {
    InputContext context(source_.data_origin);
    lend_direct_sum_solver(context, SolverChoice::cpu);
    experiment_.emplace(source_, context);
    if (experiment_->spots->view().detector->curvature != BB_FLAT)
      context.warn("the master file describes the detector as flat, although -curved_det is given");
    for (const std::string& warning : context.warnings()) note_once("warning: " + warning);
    // An image is one chunk, and those of HDF5 end at 4 GB.
    if (!options_.statistics_only) {
      limits::require(static_cast<double>(PanelStack(experiment_->detector()).size()), 1 << 29,
                      "pixels of an image that is written");
    }
  }

  [[nodiscard]] CampaignIdentity identity() const {
    const PortFacts& port = port_.facts;
    return {{"case hash", experiment_->input_hash},
            {"output", options_.statistics_only ? "statistics only" : "images"},
            {"port", port.name + ":" + variant()},
            {"port's library hash", port.library_hash},
            {"seed", std::to_string(options_.seed)}};
  }

  // The images that no part holds yet. All ranks leave it together.
  ImageRanges plan() {
    watchdog_.allow(options_.timeout_s, "waiting for the other ranks to start");
    for (const auto& [what, own] : identity()) {
      const std::string first = ranks_.exchange(own).front();
      if (own != first) reject("its {} is {}, and that of rank 0 is {}", what, own, first);
    }
    ImageRanges missing;
    if (ranks_.own() == 0) missing = folder_.claim(identity(), options_.image_count);
    missing = ranks_.exchange(missing).front();
    folder_.join();

    note_once(fmt::format("using {}:{} on {} rank{}", port_.facts.name, variant(), ranks_.count(),
                          ranks_.count() == 1 ? "" : "s"));
    for (const char* kernel : {"background", "noise"}) {
      if (port_.working->variant_for(kernel) == nullptr)
        note_once(fmt::format("it has no {} kernel, so the reference stands in", kernel));
    }
    if (const std::uint32_t done = options_.image_count - count_images(missing); done > 0)
      note_once(fmt::format("{} of {} images are there already", done, options_.image_count));
    return missing;
  }

  // Returns every rank's report.
  std::vector<RankReport> make_images(RankWork& work, const ImageRanges& share) {
    const LapTimer timer;
    const StopRequest stop;
    const std::uint32_t count = count_images(share);
    LapTimer since_shown;
    for (const ImageRange& range : share) {
      for (std::uint32_t image = range.first; image < range.end && stop.signal() == 0; ++image) {
        watchdog_.allow(options_.timeout_s, fmt::format("on image {}", image));
        work.make(image);
        if (ranks_.own() != 0 || since_shown.seconds() < 0.2) continue;
        since_shown.lap();
        events_.on_progress(fmt::format("{} of {} images", work.totals().images, count));
      }
      work.end_part();
    }
    return gather(
        {work.totals(), timer.seconds(), port_.device, peak_memory_bytes(), stop.signal()});
  }

  // A rank that was told to stop waits too: its death would end those still closing their parts.
  std::vector<RankReport> gather(const RankReport& own) {
    // The shares are equal, so a rank that takes far longer than this one has failed.
    watchdog_.allow(options_.timeout_s + own.seconds, "waiting for the other ranks to finish");
    std::vector<RankReport> reports;
    for (const std::vector<RankReport>& one : ranks_.exchange(std::vector{own})) {
      reports.push_back(one.front());
      if (reports.back().stop_signal == 0) continue;
      note_once("stopped; the same command goes on from here");
      throw Interrupted{reports.back().stop_signal};
    }
    return reports;
  }

  void write_master() {
    watchdog_.allow(options_.timeout_s, "on the master file");
    const ImageRanges parts = folder_.parts();
    if (const ImageRanges gaps = gaps_between(parts, options_.image_count); !gaps.empty()) {
      reject("no file in {} holds image {}; all ranks must see that same folder",
             folder_.path().string(), gaps.front().first);
    }
    write_master_file(folder_.master_file(),
                      {*experiment_, options_.seed, parts, !options_.statistics_only});
    note_once(fmt::format("the campaign is in {}", folder_.master_file().string()));
    if (!options_.statistics_only && parts.size() > kPartsWithinUsualFileLimit) {
      note_once(
          fmt::format("warning: to read its {} parts, first run `ulimit -n {}`, or HDF5 "
                      "gives -1 for the images of those that it cannot open",
                      parts.size(), parts.size() + 1024));
    }
  }

  void add_blank_result(ImagePrecisions precisions, Run& run) const {
    run.ports = {port_.facts};
    run.machine = describe_machine(options_.machine_label, run.ports);

    Result& result = run.results.emplace_back();
    result.case_name = source_.name;
    result.kernel = "campaign";
    result.suites = source_.suites;
    result.port = port_.facts.name;
    result.variant = variant();
    result.precision = precisions.spots;
    // Times on other ranks, or with other output, are not comparable.
    result.input_hash = hash_of(fmt::format("{} {} {} {}", experiment_->input_hash, options_.seed,
                                            options_.statistics_only, ranks_.count()));
    result.work = {1, "images"};
  }

  void add_reports(const std::vector<RankReport>& reports, Result& result) const {
    CampaignFigures& figures = result.campaign.emplace();
    CheckTotals checks;
    for (const RankReport& report : reports) {
      const RankTotals& totals = report.totals;
      checks.add(totals.checks);
      figures.images += totals.images;
      figures.image_bytes += totals.image_bytes;
      figures.peak_memory_bytes = std::max(figures.peak_memory_bytes, report.peak_memory_bytes);
      for (std::size_t n = 0; n < kStageNames.size(); ++n)
        figures.stage_seconds.values[n] += totals.stage_seconds.values[n];
      if (totals.images > 0) add_sample(report, figures.ranks(), result.timing);
      figures.rank_seconds.push_back(report.seconds);
      if (port_.facts.is_gpu) figures.rank_devices.push_back(report.device);
    }
    for (double& seconds : figures.stage_seconds.values)
      seconds /= static_cast<double>(figures.images);
    figures.peak_memory_bytes = std::max(figures.peak_memory_bytes, peak_memory_bytes());
    figures.case_hash = experiment_->input_hash;
    figures.seed = options_.seed;
    figures.writes_images = !options_.statistics_only;
    figures.earlier_images = options_.image_count - figures.images;
    figures.validated_images = checks.images;
    figures.nodes = ranks_.node_count();

    result.verdict.elements = figures.images * experiment_->detector().pixel_count();
    result.verdict.checked = checks.elements;
    result.verdict.rel_l2 = checks.rel_l2;
    result.verdict.bound_used = checks.bound_used;
  }

  // A rank's mean times for one image, which `compare` and `history` read as any other samples.
  static void add_sample(const RankReport& report, std::size_t rank, Timing& timing) {
    const StageSeconds& stages = report.totals.stage_seconds;
    const auto images = static_cast<double>(report.totals.images);
    timing.kernel_seconds.push_back(
        (stages[Stage::spots] + stages[Stage::background] + stages[Stage::noise]) / images);
    timing.end_to_end_seconds.push_back(report.seconds / images);
    timing.sample_process.push_back(static_cast<int>(rank));
  }

  const CampaignOptions& options_;
  const CampaignEvents& events_;
  const Ranks& ranks_;
  Watchdog& watchdog_;
  Case source_;
  CampaignFolder folder_;
  std::optional<SerialExperiment> experiment_;
  RankPort port_;
};

}  // namespace

void run_campaign(const CampaignOptions& options, const CampaignEvents& events) {
  survive_full_disks();

  std::string speaker;
  Watchdog watchdog([&](const std::string& complaint) { events.on_note(speaker + complaint); });
  watchdog.allow(options.timeout_s, "starting MPI");
  Ranks ranks;
  if (ranks.count() > 1) speaker = fmt::format("rank {}: ", ranks.own());
  watchdog.allow(options.timeout_s, "building the case and opening the port on every rank");
  try {
    Campaign(options, events, ranks, watchdog).run();
  } catch (const InputError& error) {
    throw InputError(speaker + error.what());
  } catch (const PortError& error) {
    throw PortError(error.status, speaker + error.what());
  }
  watchdog.allow(2 * options.timeout_s, "waiting for rank 0 to write the master file");
  static_cast<void>(ranks.exchange(""));  // without MPI_Finalize's spinning
  ranks.finish();
}

}  // namespace braggbench
