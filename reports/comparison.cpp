#include "reports/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include "reports/differences.hpp"
#include "reports/text.hpp"

namespace braggbench {
namespace {

bool has_passed(const Result* result) {
  return result != nullptr && result->verdict.status == Status::pass;
}

bool has_failed(const Result* result) {
  return result != nullptr && is_failure(result->verdict.status);
}

// A file without hashes is taken at its word.
bool are_comparable(const ComparedResult& pair) {
  if (!has_passed(pair.base) || !has_passed(pair.next)) return false;
  const Result& a = *pair.base;
  const Result& b = *pair.next;
  return a.kernel == b.kernel && a.model_override == b.model_override &&
         (a.input_hash == b.input_hash || a.input_hash.empty() || b.input_hash.empty());
}

// In the base's order, then what is new. What neither run checked is left out.
std::vector<ComparedResult> match_results(const Run& base, const Run& next) {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;
  std::vector<ComparedResult> pairs(base.results.size());
  std::multimap<Key, std::size_t> unmatched;
  for (std::size_t n = 0; n < pairs.size(); ++n) {
    const Result& result = base.results[n];
    pairs[n].base = &result;
    unmatched.emplace(Key{result.case_name, result.port, result.variant}, n);
  }
  for (const Result& result : next.results) {
    const auto [first, last] =
        unmatched.equal_range({result.case_name, result.port, result.variant});
    (first == last ? pairs.emplace_back() : pairs[first->second]).next = &result;
    if (first != last) unmatched.erase(first);
  }
  std::erase_if(pairs, [](const ComparedResult& pair) {
    // A port that could not be loaded has no variant that might vanish.
    const bool base_counts =
        has_passed(pair.base) || (has_failed(pair.base) && !pair.base->variant.empty());
    return !base_counts && !has_passed(pair.next) && !has_failed(pair.next);
  });
  return pairs;
}

// For a pair that did not pass twice.
void judge_statuses(ComparedResult& pair) {
  if (has_passed(pair.next)) {
    pair.finding = has_failed(pair.base) ? Finding::mended : Finding::added;
    return;
  }
  pair.finding = !has_failed(pair.next)  ? Finding::vanished
                 : has_passed(pair.base) ? Finding::broke
                                         : Finding::fails;
  if (pair.next == nullptr) return;
  const std::string finding = finding_of(*pair.next);
  pair.notes.push_back(fmt::format("{}{}{}", name_of(pair.next->verdict.status),
                                   finding.empty() ? "" : ": ", finding));
}

// For a pair that passed twice. Less precision is no gain in speed, whatever the times say.
void judge_classes(ComparedResult& pair) {
  const std::optional<Precision> before = pair.base->precision;
  const std::optional<Precision> after = pair.next->precision;
  if (!before || !after || *before == *after) return;
  if (*after > *before) pair.finding = Finding::lowered;
  pair.notes.push_back(
      fmt::format("its class went from {} to {}", name_of(*before), name_of(*after)));
}

// One kind of time of one result.
struct ComparedTimes {
  ComparedTimes(const std::vector<double>& seconds, const Timing& timing)
      : logs(seconds.size()), levels(process_levels(seconds, timing.sample_process)) {
    std::transform(seconds.begin(), seconds.end(), logs.begin(), log_seconds);
  }

  // Where the spread between processes was not measured, it is taken as half that of the samples,
  // and at least 1%. No number of samples averages that away.
  [[nodiscard]] double assumed_variance() const {
    constexpr double kMedianVariance = 1.57;  // pi / 2 times that of a mean
    const double spread = robust_spread(logs);
    return std::pow(std::max(spread / 2, 0.01), 2) +
           kMedianVariance * spread * spread / static_cast<double>(logs.size());
  }

  std::vector<double> logs;
  std::vector<double> levels;
};

std::optional<LogEstimate> log_ratio_of(const ComparedTimes& base, const ComparedTimes& next,
                                        bool is_interleaved) {
  if (base.levels.size() >= 2 && next.levels.size() >= 2) {
    return is_interleaved && base.levels.size() == next.levels.size()
               ? trimmed_mean(differences_of(base.levels, next.levels))
               : trimmed_difference(base.levels, next.levels);
  }
  if (base.logs.size() < 3 || next.logs.size() < 3) return std::nullopt;
  return LogEstimate{median(next.logs) - median(base.logs),
                     std::sqrt(base.assumed_variance() + next.assumed_variance()),
                     static_cast<int>(base.logs.size() + next.logs.size()) - 2};
}

// How much longer the fixed loop took in the new run; 1 unless both runs timed it.
double probe_ratio(const Conditions& base, const Conditions& next) {
  const bool are_probed = base.probe_seconds > 0 && next.probe_seconds > 0;
  return are_probed ? next.probe_seconds / base.probe_seconds : 1;
}

// Separate runs meet different loads and clocks, which their own processes do not show. So the
// interval also covers the ratios that would have been measured without them.
Ratio allow_for_conditions(Ratio ratio, const Conditions& base, const Conditions& next) {
  const double clocks = probe_ratio(base, next);
  ratio.low *= (1 - next.waiting_share) / std::max(clocks, 1.0);
  ratio.high /= (1 - base.waiting_share) * std::min(clocks, 1.0);
  return ratio;
}

class TimeJudge {
 public:
  TimeJudge(const Comparison& comparison, double risk)
      : is_interleaved_(comparison.is_interleaved),
        least_ratio_(1 + comparison.min_effect_percent / 100),
        risk_(risk) {}

  void judge(ComparedResult& pair) const {
    const Timing& base = pair.base->timing;
    const Timing& next = pair.next->timing;
    if (base.main_seconds().empty() || next.main_seconds().empty()) {
      pair.notes.emplace_back("it passed twice, but was not timed twice");
      return;
    }
    if (base.basis() != next.basis()) {
      pair.notes.emplace_back(
          "the two times are of different things, such as a kernel and a process");
      return;
    }
    if (next.basis() != TimeBasis::kernel) pair.notes.push_back(label_of(next.basis()));
    const ComparedTimes before(base.main_seconds(), base);
    const ComparedTimes after(next.main_seconds(), next);
    pair.ratio = interval_of(before, after, pair);
    if (!pair.ratio) {
      pair.notes.emplace_back("there are too few samples");
      return;
    }
    pair.finding = finding_for(*pair.ratio);
    judge_end_to_end(pair);
    if (before.levels.size() < 2 || after.levels.size() < 2)
      pair.notes.emplace_back("timed in one process, so the spread between processes is assumed");
    note_conditions(pair);
  }

 private:
  [[nodiscard]] std::optional<Ratio> interval_of(const ComparedTimes& base,
                                                 const ComparedTimes& next,
                                                 const ComparedResult& pair) const {
    const std::optional<LogEstimate> estimate = log_ratio_of(base, next, is_interleaved_);
    if (!estimate) return std::nullopt;
    const Ratio ratio = estimate->ratio(risk_);
    if (is_interleaved_) return ratio;
    return allow_for_conditions(ratio, pair.base->conditions, pair.next->conditions);
  }

  [[nodiscard]] Finding finding_for(const Ratio& ratio) const {
    if (ratio.low > least_ratio_) return Finding::slower;
    if (ratio.high < 1 / least_ratio_) return Finding::faster;
    return ratio.low >= 1 / least_ratio_ && ratio.high <= least_ratio_ ? Finding::same
                                                                       : Finding::cannot_tell;
  }

  // Work that moves from the run into the upload must not pass for a gain.
  void judge_end_to_end(ComparedResult& pair) const {
    const Timing& base = pair.base->timing;
    const Timing& next = pair.next->timing;
    const std::optional<Ratio> ratio =
        interval_of({base.end_to_end_seconds, base}, {next.end_to_end_seconds, next}, pair);
    if (pair.finding == Finding::slower || !ratio || finding_for(*ratio) != Finding::slower) return;
    pair.finding = Finding::slower;
    pair.notes.push_back(fmt::format("end to end, the ratio is {:.3f} ({:.3f} to {:.3f})",
                                     ratio->estimate, ratio->low, ratio->high));
  }

  void note_conditions(ComparedResult& pair) const {
    const Conditions& base = pair.base->conditions;
    const Conditions& next = pair.next->conditions;
    if (base.is_busy() || next.is_busy()) pair.notes.emplace_back("the machine was busy");
    if (base.throttled || next.throttled) pair.notes.emplace_back("the processor was throttled");
    if (base.cold_cache != next.cold_cache)
      pair.notes.emplace_back("only one run kept the inputs out of the cache");
    if (is_interleaved_) return;
    const double clocks = probe_ratio(base, next);
    if (std::max(clocks, 1 / clocks) > least_ratio_)
      pair.notes.push_back(fmt::format("a fixed loop took {:.2f} times as long", clocks));
  }

  bool is_interleaved_;
  double least_ratio_;
  double risk_;
};

}  // namespace

std::size_t Comparison::count(Finding finding) const {
  return std::count_if(results.begin(), results.end(),
                       [&](const ComparedResult& pair) { return pair.finding == finding; });
}

bool Comparison::has_regression() const {
  return std::any_of(results.begin(), results.end(), [](const ComparedResult& pair) {
    const bool is_lost = pair.finding == Finding::broke || pair.finding == Finding::vanished;
    const bool is_excused = pair.next != nullptr && pair.next->is(Expectation::excused);
    return pair.finding == Finding::slower || pair.finding == Finding::lowered ||
           (is_lost && !is_excused);
  });
}

bool Comparison::has_common_ground() const {
  return std::any_of(results.begin(), results.end(), are_comparable);
}

Comparison compare_runs(const Run& base, const Run& next, double min_effect_percent) {
  Comparison comparison{match_results(base, next), machine_differences(base, next),
                        !base.interleaving.empty() && base.interleaving == next.interleaving,
                        min_effect_percent};
  for (const PortFacts& port : next.ports) {
    for (std::string& line : port_differences(base, next, port.name))
      comparison.differences.push_back(std::move(line));
  }
  std::vector<ComparedResult>& pairs = comparison.results;
  // Bonferroni's correction, for two intervals a result.
  const auto intervals = 2 * std::count_if(pairs.begin(), pairs.end(), are_comparable);
  const TimeJudge times(comparison, kFalseAlarmRisk / std::max<double>(intervals, 1));
  for (ComparedResult& pair : pairs) {
    if (are_comparable(pair)) {
      times.judge(pair);
    } else if (has_passed(pair.base) && has_passed(pair.next)) {
      pair.notes.emplace_back("the inputs differ, so the times are not compared");
    } else {
      judge_statuses(pair);
    }
    if (has_passed(pair.base) && has_passed(pair.next)) judge_classes(pair);
  }
  return comparison;
}

}  // namespace braggbench
