#include "validate/honest_steps.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include <fmt/core.h>

#include "runtime/status.hpp"
#include "support/parallel.hpp"
#include "validate/evident_excess.hpp"

namespace braggbench {
namespace {

// Of the run's time. Less than this is not looked for, since allocations grow with the work too.
constexpr double kNegligibleShare = 0.15;
// No step is made longer than about this for the sake of a comparison.
constexpr double kLongestStepSeconds = 2;

// Far above any memory's: a cache line in each cycle of a core, and ten times an H100's.
constexpr double kMostBytesPerSecondOfACore = 256e9;
constexpr double kMostBytesPerSecondOfAGpu = 3e13;

std::string milliseconds_text(double seconds) { return fmt::format("{:.3g} ms", 1e3 * seconds); }

void sleep_seconds(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

class StepInspector {
 public:
  StepInspector(const PortSession& session, const bb_variant& variant, const Problem& problem,
                const StepSeconds& usual, std::uint64_t seed,
                const std::function<void()>& on_progress)
      : session_(session),
        variant_(variant),
        problem_(problem),
        outputs_(outputs_for(problem)),
        usual_(usual),
        seed_(seed),
        on_progress_(on_progress) {}

  void inspect() {
    require_time_to_read_the_image();
    if (could_hide_work(usual_.download)) require_finished_runs();
    if (could_hide_work(usual_.upload + usual_.download)) {
      unless_declined([&] { compare_with_lighter_pieces(); });
      unless_declined([&] { compare_with_heavier_problem(); });
      unless_declined([&] { compare_empty_outputs(); });
    }
    unless_declined([&] { require_no_head_start(); });
  }

 private:
  using Step = double StepSeconds::*;
  using Measurement = std::function<StepSeconds()>;

  [[nodiscard]] bool could_hide_work(double seconds) const {
    return seconds > kNegligibleShare * usual_.run;
  }

  static void unless_declined(const std::function<void()>& comparison) {
    try {
      comparison();
    } catch (const PortError& error) {
      if (error.status != Status::unsupported) throw;
    }
  }

  // Each measurement has a problem that the port has not seen.
  SharedProblem fresh(const Problem& original) {
    on_progress_();
    return original.sibling(++seed_, kAllParts);
  }

  // With no pause between the upload and the first of `runs` runs. The last one's time is kept.
  StepSeconds solve(const Problem& original, int runs = 1, double pause_before_s = 0) {
    const SharedProblem problem = fresh(original);
    const bool is_usual_size = problem->outputs()[0].count == outputs_[0].layout().count;
    const GuardedOutputs own = is_usual_size ? GuardedOutputs() : outputs_for(*problem);
    const GuardedOutputs& outputs = is_usual_size ? outputs_ : own;
    Trial trial(session_, variant_, OutputPlace::buffers);
    trial.poison(outputs);
    if (pause_before_s > 0) sleep_seconds(pause_before_s);
    StepSeconds seconds{trial.upload(*problem)};
    seconds.upload += trial.bind();
    for (int n = 0; n < runs; ++n) seconds.run = trial.run();
    seconds.download = trial.download(outputs);
    return seconds;
  }

  StepSeconds solve_each(const std::vector<SharedProblem>& pieces) {
    StepSeconds sum;
    for (const SharedProblem& piece : pieces) {
      const StepSeconds seconds = solve(*piece);
      sum = {sum.upload + seconds.upload, sum.run + seconds.run, sum.download + seconds.download};
    }
    return sum;
  }

  // This needs no count of operations: whatever its algorithm, a kernel reads its image or frame.
  void require_time_to_read_the_image() const {
    if (outputs_[0].layout().count == 0) return;
    const auto bytes = static_cast<double>(problem_.inputs().least_read_bytes);
    const int threads = session_.device().threads;
    const double cores = threads > 0 ? threads : static_cast<double>(worker_count());
    const double most_per_second = session_.port().processor == BB_GPU
                                       ? kMostBytesPerSecondOfAGpu
                                       : kMostBytesPerSecondOfACore * cores;
    if (usual_.run * most_per_second >= bytes) return;
    throw PortError(
        Status::fail,
        fmt::format("`run` returns after {}, too soon to have read its {:.3g} MB of input: the "
                    "work is done in `upload` or `download`, or is still running",
                    milliseconds_text(usual_.run), bytes / 1e6));
  }

  // Work that a run leaves behind delays the next run, or else piles up before the download.
  void require_finished_runs() {
    const auto accuse = [](const std::string& sign) {
      throw PortError(Status::fail, "work is still running when `run` has returned: " + sign +
                                        ". Wait for every stream, in `run` or `synchronize`");
    };
    if (const auto excess = evident_excess([&] { return solve(problem_, 2).run; },
                                           [&] { return solve(problem_).run; })) {
      accuse(fmt::format("a run takes {}, but {} directly after another",
                         milliseconds_text(excess->control_s),
                         milliseconds_text(excess->suspect_s)));
    }
    const auto runs = static_cast<int>(std::clamp(
        std::min(4 * usual_.download / usual_.run, kLongestStepSeconds / usual_.download), 4.0,
        128.0));
    const auto after_many = [&] {
      const StepSeconds seconds = solve(problem_, runs);
      return seconds.download - kNegligibleShare * runs * seconds.run;
    };
    if (const auto excess = evident_excess(after_many, [&] { return solve(problem_).download; })) {
      accuse(fmt::format("`download` takes {} after one run, but {} after {}",
                         milliseconds_text(excess->control_s), milliseconds_text(excess->suspect_s),
                         runs));
    }
  }

  // Each ratio is of the bytes that a step moves for the heavy problem and for the light one. A
  // step without one is not compared.
  void require_no_growth(const Measurement& heavy, const Measurement& light,
                         std::optional<double> upload_ratio, std::optional<double> download_ratio) {
    // Both steps are compared on the same solutions.
    std::vector<std::pair<StepSeconds, StepSeconds>> rounds;
    const auto excess_in = [&](Step step, std::optional<double> ratio) -> std::optional<Excess> {
      if (!ratio) return std::nullopt;
      std::size_t next = 0;
      return evident_excess(
          [&] {
            const StepSeconds& seconds = rounds[next++].second;
            return seconds.*step - kNegligibleShare * seconds.run;
          },
          [&] {
            if (next == rounds.size()) {
              const StepSeconds control = light();
              rounds.emplace_back(control, heavy());
            }
            return *ratio * rounds[next].first.*step;
          });
    };
    const auto accuse = [](std::string_view step, const Excess& excess, std::string_view cause) {
      throw PortError(Status::fail,
                      fmt::format("`{}` grows with the work, from {} to {} for the same bytes: {}",
                                  step, milliseconds_text(excess.control_s),
                                  milliseconds_text(excess.suspect_s), cause));
    };
    if (const auto excess = excess_in(&StepSeconds::upload, upload_ratio))
      accuse("upload", *excess, "it computes what `run` must compute");
    if (const auto excess = excess_in(&StepSeconds::download, download_ratio)) {
      accuse("download", *excess,
             "it computes, or waits for work that was still running when `run` had returned");
    }
  }

  void compare_with_lighter_pieces() {
    const std::vector<SharedProblem> pieces = problem_.lighter_pieces();
    if (pieces.empty()) return;
    require_no_growth([&] { return solve(problem_); }, [&] { return solve_each(pieces); }, 1,
                      outputs_[0].varies() ? std::nullopt : std::optional(1.0));
  }

  // Where less work gives less output, the downloads of two empty outputs are compared.
  void compare_empty_outputs() {
    const std::vector<SharedProblem> pair = problem_.with_empty_outputs();
    if (pair.empty()) return;
    require_no_growth([&] { return solve(*pair.at(0)); }, [&] { return solve(*pair.at(1)); }, {},
                      1);
  }

  // This shows work that is small beside the copies.
  void compare_with_heavier_problem() {
    if (kHeavierFactor * usual_.total() > kLongestStepSeconds) return;
    const SharedProblem heavier = problem_.heavier();
    if (!heavier) return;
    require_no_growth([&] { return solve(*heavier); }, [&] { return solve(problem_); },
                      heavier->inputs().size_bytes() / problem_.inputs().size_bytes(), 1);
  }

  // Between a timed upload and its run the harness fills the outputs and may sweep the caches.
  // Work that the upload has started would go on meanwhile. Both sides sleep once, since a
  // scheduler favours a thread that has slept.
  void require_no_head_start() {
    constexpr double kLongestPauseSeconds = 0.25;
    if (usual_.run > kLongestPauseSeconds) return;
    // Without `synchronize`, a GPU's copies may outlast the upload. Light pieces have them too.
    const bool copies_may_last =
        session_.port().processor == BB_GPU && session_.port().synchronize == nullptr;
    const std::vector<SharedProblem> pieces =
        copies_may_last ? problem_.lighter_pieces() : std::vector<SharedProblem>();
    if (copies_may_last && pieces.empty()) return;

    const double pause_s = std::min(2 * solve(problem_).run, kLongestPauseSeconds);
    const auto after_a_pause = [&] {
      const double copies_s = solve_each(pieces).run;
      const SharedProblem problem = fresh(problem_);
      Trial trial(session_, variant_, OutputPlace::buffers);
      trial.upload(*problem);
      sleep_seconds(pause_s);
      return copies_s + trial.execute(outputs_).run;
    };
    if (const auto excess =
            evident_excess([&] { return solve(problem_, 1, pause_s).run; }, after_a_pause)) {
      throw PortError(
          Status::fail,
          fmt::format("`upload` starts the work: `run` takes {} directly after it, but {} after a "
                      "pause",
                      milliseconds_text(excess->suspect_s), milliseconds_text(excess->control_s)));
    }
  }

  const PortSession& session_;
  const bb_variant& variant_;
  const Problem& problem_;
  GuardedOutputs outputs_;
  StepSeconds usual_;
  std::uint64_t seed_;
  const std::function<void()>& on_progress_;
};

}  // namespace

void require_honest_steps(const PortSession& session, const bb_variant& variant,
                          const Problem& problem, std::span<const StepSeconds> solutions,
                          std::uint64_t seed, const std::function<void()>& on_progress) {
  const auto median_of = [&](double StepSeconds::*step) {
    std::vector<double> seconds;
    for (const StepSeconds& steps : solutions.subspan(1)) seconds.push_back(steps.*step);
    std::sort(seconds.begin(), seconds.end());
    return seconds[(seconds.size() - 1) / 2];
  };
  const StepSeconds usual{median_of(&StepSeconds::upload), median_of(&StepSeconds::run),
                          median_of(&StepSeconds::download)};
  StepInspector(session, variant, problem, usual, seed, on_progress).inspect();
}

}  // namespace braggbench
