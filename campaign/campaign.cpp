#include "campaign/campaign.hpp"

#include <fstream>

#include <fmt/format.h>

#include "bench/harness.hpp"
#include "campaign/files/folder.hpp"
#include "campaign/files/master_file.hpp"
#include "campaign/files/part_joining.hpp"
#include "campaign/rank_work.hpp"
#include "campaign/stop_request.hpp"
#include "campaign/stretches.hpp"
#include "campaign/watchdog.hpp"
#include "kernels/common/isolated_sum.hpp"
#include "support/limits.hpp"
#include "validate/child_process.hpp"

namespace braggbench {
namespace {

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
    RankWork work(options_, *experiment_, *port_.working, ranks_.cores(), events_.on_note);
    add_blank_result(work.precisions(), run);
    claim_folder();
    const Plan plan = make_plan();
    const double setup_s = timer.lap();

    std::vector<RankReport> reports;
    try {
      reports = make_images(work, plan);
    } catch (const PortError& error) {
      run.results.front().verdict = verdict_of(error);
      // A port that only declined has no verdict to put in place of an earlier one.
      if (is_failure(error.status) || !std::filesystem::exists(folder_.result_file()))
        events_.on_result(run, folder_.result_file());
      throw;
    }
    join_surplus_parts();
    if (ranks_.own() != 0) return;

    const double images_s = timer.lap();
    write_master();
    if (plan.images.empty()) return;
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
  struct Plan {
    ImageRanges images;
    // A job that was killed after its last part left no result. A few images are then made and
    // validated again, and not kept.
    bool is_for_result_only = false;
  };

  void note_once(const std::string& text) const {
    if (ranks_.own() == 0) events_.on_note(text);
  }

  [[nodiscard]] std::string variant() const {
    return port_.working->variant_for("simulation")->name;
  }

  void build_experiment() {
    InputContext context(source_.data_origin);
    lend_isolated_sum(context);
    experiment_.emplace(source_, context);
    for (const std::string& warning : context.warnings()) note_once("warning: " + warning);
    // An image is one chunk, and those of HDF5 end at 4 GB.
    if (!options_.statistics_only) {
      limits::require(static_cast<double>(PanelStack(experiment_->detector()).size()), 1 << 29,
                      "pixels of an image that is written");
    }
  }

  [[nodiscard]] std::string output() const {
    if (options_.statistics_only) return "statistics only";
    return options_.compression == Compression::deflate
               ? "images"
               : "images with --compression bitshuffle-lz4";
  }

  [[nodiscard]] CampaignIdentity identity() const {
    const PortFacts& port = port_.facts;
    return {{{"case hash", experiment_->input_hash},
             {"output", output()},
             {"port", port.name + ":" + variant()},
             {kLibraryHashKey, port.library_hash},
             {"seed", std::to_string(options_.seed)}}};
  }

  // Calls make() on rank 0, and returns its result on every rank.
  template <class Make>
  [[nodiscard]] auto from_first_rank(Make make) const {
    return ranks_.exchange(ranks_.own() == 0 ? make() : decltype(make())()).front();
  }

  void wait_for_all(double own_seconds, const std::string& activity) {
    watchdog_.allow(options_.timeout_s + own_seconds, "waiting for the other ranks to " + activity);
    static_cast<void>(ranks_.exchange(""));
  }

  void claim_folder() {
    watchdog_.allow(options_.timeout_s, "waiting for the other ranks to start");
    standard_ = {folder_.path(), identity(),
                 options_.statistics_only ? nullptr : &experiment_->detector(),
                 options_.compression};
    for (const auto& [what, own] : standard_.identity.values) {
      const std::string first = ranks_.exchange(own).front();
      if (own != first) reject("its {} is {}, and that of rank 0 is {}", what, own, first);
    }
    const std::string stored =
        from_first_rank([&] { return folder_.claim(standard_, options_.image_count).json(); });
    standard_.identity.format_version = parse_identity(stored, folder_.path()).format_version;
    folder_.join();

    note_once(fmt::format("using {}:{} on {} rank{}", port_.facts.name, variant(), ranks_.count(),
                          ranks_.count() == 1 ? "" : "s"));
    for (const char* kernel : {"background", "noise"}) {
      if (port_.working->variant_for(kernel) == nullptr)
        note_once(fmt::format("it has no {} kernel, so the reference stands in", kernel));
    }
  }

  // The ranks share the parts, so that damage shows before the work.
  void check_parts(const ImageRanges& parts) {
    const LapTimer timer;
    for (std::size_t n = ranks_.own(); n < parts.size(); n += ranks_.count()) {
      const auto stay_alive = [&](auto&&...) {
        watchdog_.allow(options_.timeout_s, "checking " + part_name(parts[n]));
      };
      stay_alive();
      read_images(standard_, parts[n], stay_alive);
    }
    wait_for_all(timer.seconds(), "check their parts");
  }

  // All ranks leave it together.
  Plan make_plan() {
    const ImageRanges done = from_first_rank([&] { return folder_.parts(); });
    check_parts(done);
    if (!done.empty())
      note_once(fmt::format("{} of {} images are there already", count_images(done),
                            options_.image_count));
    const ImageRanges missing = gaps_between(done, options_.image_count);
    if (!missing.empty()) {
      if (ranks_.own() == 0) std::filesystem::remove(folder_.master_file());  // it means "finished"
      return {missing};
    }
    return {from_first_rank([&] {
              if (folder_.has_result_for(options_.image_count)) return ImageRanges();
              return ImageRanges{
                  {0, std::min<std::uint32_t>(2 * ranks_.count(), options_.image_count)}};
            }),
            true};
  }

  // Returns every rank's report.
  std::vector<RankReport> make_images(RankWork& work, const Plan& plan) {
    const ImageRanges share = share_of(plan.images, ranks_.own(), ranks_.count());
    PartStandard parts = standard_;
    std::optional<TemporaryFolder> scratch;
    if (plan.is_for_result_only && !share.empty()) parts.folder = scratch.emplace().path();
    const LapTimer timer;
    const StopRequest stop;
    const std::uint32_t count = count_images(share);
    LapTimer since_shown;
    const bool has_lanes = port_.facts.is_gpu && !options_.statistics_only &&
                           ranks_.count() <= Stretch::kMostRanksWithLanes;
    for (const Stretch& stretch : stretches_of(share, has_lanes)) {
      for (std::uint32_t turn = 0; turn < stretch.images.size() && stop.signal() == 0; ++turn) {
        const std::uint32_t image = stretch.image_of(turn);
        watchdog_.allow(options_.timeout_s, fmt::format("on image {}", image));
        work.make(image, stretch.lane_of(turn), parts);
        if (ranks_.own() != 0 || since_shown.seconds() < 0.2) continue;
        since_shown.lap();
        events_.on_progress(fmt::format("{} of {} images", work.totals().images, count));
      }
      work.end_parts();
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

  [[nodiscard]] ImageRanges all_parts() const {
    ImageRanges parts = folder_.parts();
    if (const ImageRanges gaps = gaps_between(parts, options_.image_count); !gaps.empty()) {
      reject("no file in {} holds image {}; all ranks must see that same folder",
             folder_.path().string(), gaps.front().first);
    }
    return parts;
  }

  void join_surplus_parts() {
    if (options_.statistics_only) return;  // the master file then needs none of them
    const LapTimer timer;
    const std::vector<ImageRanges> runs = parts_to_join(from_first_rank([&] {
      ImageRanges parts = all_parts();
      if (parts.size() > kMostParts)
        std::filesystem::remove(folder_.master_file());  // it names the pieces
      return parts;
    }));
    for (std::size_t n = ranks_.own(); n < runs.size(); n += ranks_.count())
      join_parts(standard_, runs[n], [&] { watchdog_.allow(options_.timeout_s, "joining parts"); });
    wait_for_all(timer.seconds(), "join their parts");
  }

  void write_master() {
    watchdog_.allow(options_.timeout_s, "on the master file");
    write_master_file(folder_.master_file(), {*experiment_, options_.seed, all_parts(), standard_});
    note_once(fmt::format("the campaign is in {}", folder_.master_file().string()));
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
    const std::string kind_of_output = options_.compression == Compression::deflate
                                           ? fmt::format("{}", options_.statistics_only)
                                           : output();
    result.input_hash = hash_of(fmt::format("{} {} {} {}", experiment_->input_hash, options_.seed,
                                            kind_of_output, ranks_.count()));
    result.work = {1, "images"};
  }

  void add_reports(const std::vector<RankReport>& reports, Result& result) const {
    CampaignFigures& figures = result.campaign.emplace();
    CheckTotals checks;
    Clipping clipped;
    for (const RankReport& report : reports) {
      const RankTotals& totals = report.totals;
      checks.add(totals.checks);
      clipped.add(totals.clipped);
      figures.images += totals.images;
      figures.image_bytes += totals.image_bytes;
      figures.peak_memory_bytes = std::max(figures.peak_memory_bytes, report.peak_memory_bytes);
      for (std::size_t n = 0; n < kStageNames.size(); ++n)
        figures.stage_seconds.values[n] += totals.stage_seconds.values[n];
      if (totals.images > 0) add_sample(report, figures.ranks(), result.timing);
      figures.rank_seconds.push_back(report.seconds);
      if (port_.facts.is_gpu) figures.rank_devices.push_back(report.device);
    }
    if (clipped.pixels > 0) note_once(clipped.warning(folder_.master_file().string()));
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
  PartStandard standard_;
};

}  // namespace

void run_campaign(const CampaignOptions& options, const CampaignEvents& events) {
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
