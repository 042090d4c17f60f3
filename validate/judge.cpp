#include "validate/judge.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <queue>

#include <fmt/core.h>

#include "datasets/parallel.hpp"
#include "datasets/seeded.hpp"
#include "validate/kernels.hpp"
#include "validate/rounding.hpp"

namespace braggbench {
namespace {

using reference::Estimate;

// In the reference's samples, of which one core does several million a second.
constexpr double kWorkCheckedWhole = 2e7;
constexpr double kWorkOfUniformSample = 5e6;
constexpr double kLeastUniformSample = 2048;
constexpr std::size_t kLargestValues = 256;

// By Precision.
constexpr std::array kL2Limit{1e-11, 2e-6, std::numeric_limits<double>::infinity()};

std::vector<Estimate> evaluate(const Oracle& oracle, Precision precision,
                               const Elements& elements) {
  std::vector<Estimate> estimates(elements.size());
  if (elements.empty()) return estimates;
  const Evaluator evaluator = oracle.evaluator(rounding_of(precision));
  in_parallel(elements.size(), 16,
              [&](std::uint64_t n, std::size_t) { estimates[n] = evaluator(elements[n]); });
  return estimates;
}

// The first one's landmarks and names serve for both.
Oracle sum_of(const Oracle& first, const Oracle& second) {
  const auto evaluator = [=](const reference::Rounding& rounding) -> Evaluator {
    return [a = first.evaluator(rounding), b = second.evaluator(rounding)](std::uint64_t element) {
      return a(element) + b(element);
    };
  };
  Oracle sum = first;
  sum.evaluator = evaluator;
  return sum;
}

// The largest values, the least, and the first that are no numbers. A stray value shows among
// these, wherever it is.
Elements extreme_values(const OutputView& output) {
  using Entry = std::pair<double, std::uint64_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> largest;
  Entry least{INFINITY, 0};
  Elements elements;
  for (std::uint64_t element = 0; element < output.layout.count; ++element) {
    if (!output.holds_number(element)) {
      if (elements.size() < kLargestValues) elements.push_back(element);
      continue;
    }
    const double value = output[element];
    least = std::min(least, Entry{value, element});
    if (largest.size() == kLargestValues && value <= largest.top().first) continue;
    largest.emplace(value, element);
    if (largest.size() > kLargestValues) largest.pop();
  }
  elements.push_back(least.second);
  for (; !largest.empty(); largest.pop()) elements.push_back(largest.top().second);
  return elements;
}

// Every element is looked at for this, sampled or not.
std::optional<Verdict> find_non_numbers(const OutputView& output, const Oracle& oracle) {
  Verdict verdict{Status::fail, {}, {}};
  std::uint64_t first = 0;
  for (std::uint64_t element = 0; element < output.layout.count; ++element) {
    if (output.holds_number(element)) continue;
    if (verdict.wrong++ == 0) first = element;
  }
  if (verdict.wrong == 0) return std::nullopt;
  verdict.elements = verdict.checked = output.layout.count;
  const std::string what = output.is_unwritten(first)  ? "was never written"
                           : std::isnan(output[first]) ? "is NaN"
                                                       : "is infinite";
  verdict.reason = fmt::format("{} of {} elements are not numbers; {} {}", verdict.wrong,
                               verdict.elements, oracle.describe(first), what);
  return verdict;
}

}  // namespace

class Judge::Tally {
 public:
  void add(const Oracle& oracle, const CheckedElement& one) {
    error_squares_ += static_cast<long double>(one.error()) * one.error();
    value_squares_ += static_cast<long double>(one.expected.value) * one.expected.value;
    ++verdict_.checked;

    const double share = one.share_of_bound();
    // A value that may be skipped whole says nothing about how tight the bounds are.
    if (!one.is_right() || one.has_signal())
      verdict_.bound_used = std::max(verdict_.bound_used, share);
    if (one.is_right() || (verdict_.wrong++ > 0 && !(share > worst_share_))) return;
    worst_share_ = share;
    worst_ = fmt::format("{} is {:.12g}, expected {:.12g} within {:.2g}",
                         oracle.describe(one.element), one.found, one.expected.value, one.bound());
  }

  [[nodiscard]] Verdict verdict(std::uint64_t elements, double l2_limit) const {
    Verdict verdict = verdict_;
    verdict.elements = elements;
    const double rel_l2 =
        error_squares_ == 0 ? 0 : static_cast<double>(std::sqrt(error_squares_ / value_squares_));
    if (std::isfinite(rel_l2)) verdict.rel_l2 = rel_l2;
    if (verdict.wrong > 0) {
      verdict.reason = fmt::format("{} of {} elements checked are out of bounds; {}", verdict.wrong,
                                   verdict.checked, worst_);
    } else if (rel_l2 > l2_limit) {
      verdict.reason = fmt::format("the relative L2 error of {:.2g} is over the limit of {:.0e}",
                                   rel_l2, l2_limit);
    }
    verdict.status = verdict.reason.empty() ? Status::pass : Status::fail;
    return verdict;
  }

 private:
  Verdict verdict_;
  long double error_squares_ = 0;
  long double value_squares_ = 0;
  double worst_share_ = 0;
  std::string worst_;
};

Judge::Judge(const std::vector<const Problem*>& summands, JudgeOptions options)
    : options_(options) {
  for (const Problem* problem : summands) {
    std::vector<Oracle> oracles = kernel_named(problem->kernel()).oracles(*problem);
    for (std::size_t n = 0; n < oracles_.size(); ++n)
      oracles.at(n) = sum_of(oracles_[n], oracles.at(n));
    oracles_ = std::move(oracles);
    work_ += problem->work().count;
  }
  expectations_.resize(oracles_.size());
}

Elements Judge::choose_sample(const Oracle& oracle, std::uint64_t count) const {
  const auto total = static_cast<double>(count);
  const auto uniform = static_cast<std::uint64_t>(
      std::max(kWorkOfUniformSample / work_ * total, kLeastUniformSample));
  Elements sample;
  if (options_.full || oracle.length || work_ <= kWorkCheckedWhole || count <= 2 * uniform) {
    sample.resize(count);
    std::iota(sample.begin(), sample.end(), 0);
    return sample;
  }
  sample = oracle.landmarks(options_.seed);
  for (std::uint64_t n = 0; n < uniform; ++n) {
    sample.push_back(static_cast<std::uint64_t>(total * seeded_uniform(options_.seed, n, 3)));
  }
  std::sort(sample.begin(), sample.end());
  sample.erase(std::unique(sample.begin(), sample.end()), sample.end());
  return sample;
}

void Judge::compare(const Candidate& candidate, std::size_t output,
                    const std::function<void(const CheckedElement&)>& visit) {
  const OutputView& found = candidate.outputs.at(output);
  const Oracle& oracle = oracles_[output];
  Expectation& expectation = expectations_[output];
  const auto show = [&](std::uint64_t element, const Estimate& expected) {
    visit({element, found[element],
           candidate.stored_as_float32 ? widened_for_float32(expected) : expected});
  };
  const std::uint64_t count = oracle.length.value_or(found.layout.count);
  if (expectation.sample.empty()) expectation.sample = choose_sample(oracle, count);
  const Elements& sample = expectation.sample;
  std::vector<Estimate>& sampled = expectation.sampled[candidate.precision];
  if (sampled.empty()) sampled = evaluate(oracle, candidate.precision, sample);
  for (std::size_t n = 0; n < sample.size() && sample[n] < found.layout.count; ++n)
    show(sample[n], sampled[n]);
  if (sample.size() == count) return;

  Elements extremes = extreme_values(found);
  std::erase_if(extremes, [&](auto element) {
    return std::binary_search(sample.begin(), sample.end(), element);
  });
  std::map<std::uint64_t, Estimate>& known = expectation.extra[candidate.precision];
  Elements unknown = extremes;
  std::erase_if(unknown, [&](auto element) { return known.contains(element); });
  const std::vector<Estimate> estimates = evaluate(oracle, candidate.precision, unknown);
  for (std::size_t n = 0; n < unknown.size(); ++n) known[unknown[n]] = estimates[n];
  for (const std::uint64_t element : extremes) show(element, known[element]);
}

Verdict Judge::operator()(const Candidate& candidate) {
  Tally tally;
  std::uint64_t elements = 0;
  for (std::size_t output = 0; output < oracles_.size(); ++output) {
    const OutputView& found = candidate.outputs.at(output);
    if (const auto length = oracles_[output].length; length && found.layout.count != *length) {
      return {Status::fail,
              fmt::format("output {} has {} elements, not {}", output, found.layout.count, *length),
              {}};
    }
    if (auto verdict = find_non_numbers(found, oracles_[output])) return *verdict;
    compare(candidate, output,
            [&](const CheckedElement& one) { tally.add(oracles_[output], one); });
    elements += found.layout.count;
  }
  const double l2_limit = kL2Limit.at(static_cast<std::size_t>(candidate.precision)) +
                          (candidate.stored_as_float32 ? 0x1p-24 : 0);
  return tally.verdict(elements, options_.limit_l2 ? l2_limit : INFINITY);
}

}  // namespace braggbench
