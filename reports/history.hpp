// Many runs as series of times, with their change points and drift. docs/track-speed.md explains.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/run.hpp"
#include "bench/statistics.hpp"
#include "reports/baselines.hpp"

namespace braggbench {

struct HistoryPoint {
  std::size_t run = 0;  // among those analysed, which give its date and commit
  double seconds = 0;   // the median kernel time, unless the series is end to end
  double end_to_end_seconds = 0;
  std::optional<Precision> precision{};
};

// From here on, `first`, `last` and `point` count a series' points.
struct ChangePoint {
  std::size_t point = 0;  // the first at the new level
  Ratio ratio;            // new time over old
  // The port's revisions: the last before it and the first after it.
  std::string old_commit;
  std::string new_commit;
  std::vector<std::string> also_changed;  // "system: Linux 6.1 -> Linux 6.8"
  std::optional<std::string> accepted;    // the user's reason, which may be empty
};

// The line through the points between two change points. It is level unless the time drifts.
struct HistorySegment {
  std::size_t first = 0;
  std::size_t last = 0;
  double first_seconds = 0;
  double last_seconds = 0;

  [[nodiscard]] bool drifts() const { return first_seconds != last_seconds; }
};

// The last points stand apart from the others, but not yet for long enough to be a change point.
struct UnconfirmedChange {
  std::size_t runs = 0;
  double ratio = 1;
};

// One variant on one machine with the same inputs.
struct Series {
  std::string machine;
  std::string case_name;
  std::string port;
  std::string variant;
  std::string input_hash;
  std::optional<TimeBasis> basis;  // once it has a time
  bool is_end_to_end = false;  // listed only if that time has regressed and the kernel's has not

  std::vector<std::size_t> runs;     // that passed or failed, in the order of the port's revisions
  std::vector<HistoryPoint> points;  // in that order; none if it only ever failed
  std::vector<std::size_t> failed_runs;
  std::vector<ChangePoint> changes;
  std::vector<HistorySegment> segments;
  std::optional<std::size_t> baseline;  // the point that the user named
  std::optional<UnconfirmedChange> unconfirmed;
  std::optional<std::size_t> lowered;  // the point since which its class is below an earlier one

  bool is_current = true;        // false once the case's inputs have changed, or it is retired
  bool has_other_basis = false;  // than the current series, whose inputs are the same
  bool is_retired = false;       // it ended in a failure or vanished, and that no longer counts
  bool fails_now = false;
  std::optional<std::size_t> vanished_run;  // since which it has been unsupported or unavailable
  // The present level over the baseline, or else over the best level so far, less accepted changes.
  double slowdown = 1;
  bool has_regressed =
      false;  // it is current, and fails, has vanished, has slowed or has a lower class
};

struct History {
  std::vector<Series> series;         // sorted by machine, case, port and variant
  std::vector<std::string> warnings;  // of baselines and accepted changes that fit nothing
};

// The runs must be oldest first, as `read_results` gives them.
History analyse_history(std::span<const Run> runs, const Baselines& baselines = {},
                        double min_effect_percent = kDefaultMinEffectPercent);

}  // namespace braggbench
