// `spots`, `index`, `metrology` and `process`.
#include <random>

#include <malloc.h>
#include <unistd.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output_names.hpp"
#include "app/signals.hpp"
#include "campaign/rank_port.hpp"
#include "reports/processing_page.hpp"
#include "support/lap_timer.hpp"
#include "support/parallel.hpp"

namespace braggbench::app {
namespace {

// A terminal gets one line that changes, and a batch job's log a new one every half minute.
class FrameProgress {
 public:
  Engine engine(EngineOptions options, bool is_shown = true) {
    if (!is_shown) return Engine(options);
    options.log.on_frame_read = [this] {
      ++frames_;
      show();
    };
    options.log.on_progress = [this](double share) {
      share_ = share;
      // The spots of each lot of stills leave holes in another arena.
      if (++captures_ % 256 == 0) malloc_trim(0);
    };
    return Engine(options);
  }

  [[nodiscard]] double seconds() const { return timer_.seconds(); }

 private:
  void show() {
    const std::lock_guard lock(mutex_);
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    const double now_s = timer_.seconds();
    if (now_s < shown_s_ + (is_terminal ? 0.5 : 30)) return;
    shown_s_ = now_s;
    (is_terminal ? show_progress
                 : say)(fmt::format("{:.0f}% done; {} frames read, at {:.3g} a second",
                                    100 * share_.load(), frames_.load(), frames_ / now_s));
  }

  LapTimer timer_;
  std::atomic<std::uint64_t> frames_ = 0;
  std::atomic<std::uint64_t> captures_ = 0;
  std::atomic<double> share_ = 0;
  std::mutex mutex_;
  double shown_s_ = 0;
};

void claim_spot_files(const std::vector<std::string>& names) {
  claim_named_outputs(names);
  for (const std::string& name : names)
    require_ending("--out", name, {".tsv", ".txt", ".refl", ".expt"});
}

void write_spot_files(const std::vector<std::string>& names, const SpotFiles& files) {
  OutputFiles outputs;
  for (const std::string& name : names) {
    const std::string ending = extension_of(name);
    outputs.add(name, ending == ".expt" ? files.expt : ending == ".refl" ? files.refl : files.tsv);
  }
  outputs.commit();
}

// The summary goes to standard error if a table goes to standard output.
void summarise(const std::vector<std::string>& outputs, const std::string& text) {
  clear_progress();
  fmt::print(std::ranges::count(outputs, "/dev/stdout") > 0 ? stderr : stdout, "{}", text);
}

int status_after(const CaptureCounts& counts) {
  if (counts.skipped.empty()) return kSuccess;
  say(fmt::format("{} frame(s) were skipped; the others are written", counts.skipped.size()));
  return kBadInput;
}

int status_after(const CaptureCounts& counts, const FoundCrystals& crystals) {
  const int status = status_after(counts);
  if (!crystals.lattices.empty()) return status;
  if (counts.hits > 0)
    say("if the frames do show a lattice, check the distance, the beam centre, --gain and any "
        "--cell");
  return status == kSuccess ? kNothingChecked : status;
}

// The ranks of a node take its GPUs in turn, and share its cores.
EngineOptions engine_of_rank(EngineOptions options, const Ranks& ranks, std::optional<int> device) {
  if (ranks.count() == 1) return options;
  const RankPort port = open_rank_port({options.port, device, options.threads}, ranks);
  if (options.port.empty()) options.port = port.facts.file.name;
  options.device = port.device;
  if (options.threads == 0) options.threads = ranks.cores();
  return options;
}

}  // namespace

int spots(const FramesArguments& arguments) {
  claim_spot_files(arguments.outputs);
  const bool with_list = std::ranges::any_of(
      arguments.outputs, [](const std::string& name) { return extension_of(name) == ".expt"; });
  FrameProgress progress;
  const StrongSpots found = progress.engine(arguments.engine)
                                .spots({arguments.inputs.begin(), arguments.inputs.end()},
                                       arguments.options.spots, with_list);
  write_spot_files(arguments.outputs, found.files);
  say(fmt::format("{} spots on {}", found.counts.spots, captures_text(found.counts)));
  return status_after(found.counts);
}

int index(const FramesArguments& arguments) {
  claim_spot_files(arguments.outputs);
  IndexOptions options{{}, arguments.options.spots, arguments.options.crystal};
  FrameFiles files;
  for (const std::string& input : arguments.inputs) {
    if (extension_of(input) != ".refl") {
      files.emplace_back(input);
    } else if (!std::exchange(options.strong_file, input).empty()) {
      reject("index takes one .refl file, and not {} too", input);
    }
  }
  FrameProgress progress;
  const IndexedFrames indexed = progress.engine(arguments.engine).index(files, options);
  write_spot_files(arguments.outputs, indexed.files);
  summarise(arguments.outputs, crystals_text(indexed.counts, indexed.crystals));
  return status_after(indexed.counts, indexed.crystals);
}

int metrology(const FramesArguments& arguments) {
  claim_named_outputs(arguments.outputs);
  for (const std::string& name : arguments.outputs)
    require_ending("--out", name, {".expt", ".tsv", ".txt", ".svg"});
  const std::size_t list = extension_of(arguments.inputs.at(0)) == ".refl" ? 1 : 0;
  const Metrology refined = with_progress("refining", [&] {
    return Engine(arguments.engine)
        .metrology(arguments.inputs.at(list), arguments.inputs.at(1 - list), arguments.level);
  });
  OutputFiles outputs;
  for (const std::string& name : arguments.outputs) {
    const std::string ending = extension_of(name);
    const bool is_table = ending == ".tsv" || ending == ".txt";
    outputs.add(name, ending == ".svg" ? residuals_svg(refined)
                      : is_table       ? tiles_tsv(refined)
                                       : refined.expt);
  }
  outputs.commit();
  summarise(arguments.outputs, tiles_text(refined));
  return kSuccess;
}

int process(const FramesArguments& arguments) {
  const std::filesystem::path folder = arguments.outputs.at(0);
  if (folder.empty() || (exists(folder) && !is_directory(folder)))
    reject("--out must name a folder, not '{}'", folder.string());
  std::vector<std::filesystem::path> outputs{folder / "report.html"};
  for (const char* name : kProcessedFiles) outputs.push_back(folder / name);
  if (exists(folder)) claim_outputs(outputs);
  survive_full_disks();
  // Each still needs the same tens of megabytes, which would go back to the system every time.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  // Threads come and go, and each new arena would come to hold as much.
  mallopt(M_ARENA_MAX, static_cast<int>(worker_count()));

  Ranks ranks;
  ProcessOptions options = arguments.options;
  options.share = {ranks.own(), ranks.count(),
                   ranks.exchange(std::to_string(std::random_device()())).front(),
                   [&] { static_cast<void>(ranks.exchange(std::string(" "))); }};
  FrameProgress progress;
  const ProcessedFrames processed =
      progress.engine(engine_of_rank(arguments.engine, ranks, arguments.device), ranks.own() == 0)
          .process({arguments.inputs.begin(), arguments.inputs.end()}, folder, options);
  ranks.finish();
  if (ranks.own() != 0) return kSuccess;

  write_file(outputs.front(), processing_page(processed, options.min_spots));
  const CaptureCounts& counts = processed.counts;
  summarise({},
            fmt::format("{} in {:.1f} s, with {} hit(s)\n{}{}", captures_text(counts),
                        progress.seconds(), counts.hits, crystals_text(counts, processed.crystals),
                        shells_text(processed.shells)));
  return status_after(counts, processed.crystals);
}

}  // namespace braggbench::app
