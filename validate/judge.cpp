#include "validate/judge.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "support/parallel.hpp"
#include "validate/rounding.hpp"
#include "validate/row_verdict.hpp"
#include "validate/sample.hpp"
#include "validate/tally.hpp"

namespace braggbench {
namespace {

using reference::Estimate;

struct Effort {
  double terms_checked_whole;  // one core does several million a second
  std::size_t largest_values;
  std::size_t closest_disputes;
};

constexpr Effort kForAProblem{2e7, 256, 64};
constexpr Effort kForASibling{4e4, 4, 4};

// The most relative L2 error of each precision class.
constexpr std::array kL2Limit{1e-11, 2e-6, std::numeric_limits<double>::infinity()};

std::vector<Estimate> evaluate(const Oracle& oracle, const reference::Rounding& rounding,
                               std::span<const std::uint64_t> elements) {
  std::vector<Estimate> estimates(elements.size());
  if (elements.empty()) return estimates;
  const Evaluator evaluator = oracle.evaluator(rounding);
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

// Only images are ever summed.
void solve_sum(const Witness& witness, const std::vector<const Problem*>& summands,
               const GuardedOutputs& sum) {
  witness.solve(*summands.front(), sum);
  for (const Problem* problem : std::span(summands).subspan(1)) {
    const GuardedOutputs term = outputs_for(*problem);
    witness.solve(*problem, term);
    auto* pixels = reinterpret_cast<double*>(sum.front().data());
    const OutputView added = term.front().view();
    for (std::uint64_t element = 0; element < added.layout.count; ++element)
      pixels[element] += added[element];
  }
}

// Whether the faintest output within these bounds has at most half of the true sum of moduli.
bool admits_half_brightness(const std::vector<Estimate>& estimates) {
  double faintest = 0;
  double whole = 0;
  for (const Estimate& expected : estimates) {
    faintest += std::max({expected.low, -expected.high, 0.0});
    whole += std::abs(expected.value);
  }
  return faintest <= whole / 2;
}

void remove_known(Elements& elements, const Elements& sorted_known) {
  std::erase_if(elements, [&](std::uint64_t element) {
    return std::binary_search(sorted_known.begin(), sorted_known.end(), element);
  });
}

}  // namespace

Judge::Judge(std::vector<const Problem*> summands, JudgeOptions options)
    : summands_(std::move(summands)), options_(options), expectations_(problem().outputs().size()) {
  for (const Problem* summand : summands_) terms_ += reference_terms(*summand);
}

Judge::Judge(const Problem& sibling, Judge& original, std::uint64_t seed, Scrutiny scrutiny)
    : Judge(sibling, {.seed = seed}) {
  original_ = &original;
  scrutiny_ = scrutiny;
}

const Oracle& Judge::oracle(std::size_t output) {
  if (!oracles_.empty()) return oracles_.at(output);
  for (const Problem* summand : summands_) {
    std::vector<Oracle> oracles = summand->oracles();
    for (std::size_t n = 0; n < oracles_.size(); ++n)
      oracles.at(n) = sum_of(oracles_[n], oracles.at(n));
    oracles_ = std::move(oracles);
  }
  return oracles_.at(output);
}

Elements Judge::choose_sample(std::size_t output, Precision precision) {
  const std::optional<std::uint64_t> length = oracle(output).length;
  const std::uint64_t count = length.value_or(problem().outputs()[output].count);
  const Effort& effort = original_ == nullptr ? kForAProblem : kForASibling;
  if (options_.full || length || terms_ <= effort.terms_checked_whole) return all_elements(count);
  if (original_ == nullptr) return full_sample(oracle(output), count, terms_, options_.seed);
  const Estimates& known = original_->sampled(output, precision);
  return sibling_sample(original_->expectations_[output].sample, known, count, terms_,
                        options_.seed);
}

const Judge::Estimates& Judge::sampled(std::size_t output, Precision precision) {
  Expectation& expectation = expectations_.at(output);
  if (expectation.sample.empty()) expectation.sample = choose_sample(output, precision);
  Estimates& estimates = expectation.sampled[precision];
  if (estimates.empty())
    estimates = evaluate(oracle(output), rounding_of(precision), expectation.sample);
  return estimates;
}

const Tolerances& Judge::tolerances(std::size_t output, Precision precision) {
  if (original_ != nullptr) return original_->tolerances(output, precision);
  const Estimates& estimates = sampled(output, precision);
  Expectation& expectation = expectations_[output];
  return expectation.tolerances
      .try_emplace(precision, oracle(output), rounding_of(precision), expectation.sample, estimates)
      .first->second;
}

// An output that is as good as blank in fp64 too, or that underflows, is no fault of the class.
bool Judge::is_too_loose(std::size_t output, Precision precision) {
  if (original_ != nullptr || precision == Precision::fp64) return false;
  Expectation& expectation = expectations_[output];
  const auto [known, is_new] = expectation.is_too_loose.try_emplace(precision, false);
  if (is_new && admits_half_brightness(sampled(output, precision))) {
    reference::Rounding strict = reference::kFp64;
    strict.gauss_floor = rounding_of(precision).gauss_floor;
    known->second = !admits_half_brightness(evaluate(oracle(output), strict, expectation.sample));
  }
  return known->second;
}

const Judge::WitnessedOutputs* Judge::witnessed(const Candidate& candidate) {
  if (!candidate.witnesses) return nullptr;
  for (const Witness& witness : candidate.witnesses(terms_)) {
    if (witness.name == witnessed_.witness) return &witnessed_;
    GuardedOutputs outputs = outputs_for(problem());
    try {
      solve_sum(witness, summands_, outputs);
    } catch (const PortError&) {
      continue;
    }
    witnessed_ = {witness.name, std::move(outputs)};
    return &witnessed_;
  }
  return nullptr;
}

Elements Judge::disputed(const Candidate& candidate, std::size_t output, const OutputView& witness,
                         std::size_t closest) {
  Tolerances allowed = tolerances(output, candidate.precision);
  for (Tolerance& column : allowed.columns) {
    if (candidate.stored_as_float32) column = {column.relative + 0x1p-24, 0x1p-149, INFINITY};
  }
  return disputed_elements(candidate.outputs.at(output), witness, allowed, closest);
}

Agreement Judge::compare(const Candidate& candidate, std::size_t output, const Visitor& visit) {
  if (oracle(output).rules) return {};
  const OutputView& found = candidate.outputs.at(output);
  bool is_wrong = false;
  const auto show = [&](std::span<const std::uint64_t> elements, const Estimates& estimates,
                        bool is_disputed) {
    for (std::size_t n = 0; n < elements.size() && elements[n] < found.layout.count; ++n) {
      const CheckedElement one{
          elements[n], found[elements[n]],
          candidate.stored_as_float32 ? widened_for_float32(estimates[n]) : estimates[n],
          is_disputed};
      is_wrong = is_wrong || !one.is_right();
      visit(one);
    }
  };
  const auto judge = [&](std::span<const std::uint64_t> elements, bool is_disputed) {
    show(elements, evaluate(oracle(output), rounding_of(candidate.precision), elements),
         is_disputed);
  };

  const Estimates& estimates = sampled(output, candidate.precision);
  const Elements& sample = expectations_[output].sample;
  show(sample, estimates, false);
  if (oracle(output).length || sample.size() == found.layout.count) return {};

  const Effort& effort = original_ == nullptr ? kForAProblem : kForASibling;
  Elements extremes = extreme_values(found, effort.largest_values);
  remove_known(extremes, sample);
  judge(extremes, false);
  if (is_wrong || scrutiny_ == Scrutiny::sample) return {};

  const WitnessedOutputs* second = witnessed(candidate);
  Elements open = second == nullptr ? all_elements(found.layout.count)
                                    : disputed(candidate, output, second->outputs[output].view(),
                                               effort.closest_disputes);
  remove_known(open, sample);
  remove_known(open, extremes);
  std::span<const std::uint64_t> left = open;
  for (std::size_t batch = 256; !left.empty() && !is_wrong; batch *= 2) {
    const std::size_t count = std::min(batch, left.size());
    judge(left.first(count), second != nullptr);
    left = left.subspan(count);
  }
  if (second == nullptr) return {};
  return {second->witness, found.layout.count - sample.size() - extremes.size() - open.size(),
          tolerances(output, candidate.precision).largest_relative()};
}

// Where the reference can only solve a whole sibling, a witness that agrees spares it that.
bool Judge::agrees_wholly(const Candidate& candidate) {
  if (original_ == nullptr || !original_->oracle(0).length ||
      terms_ <= kForASibling.terms_checked_whole) {
    return false;
  }
  const WitnessedOutputs* second = witnessed(candidate);
  if (second == nullptr) return false;
  for (std::size_t output = 0; output < expectations_.size(); ++output) {
    const OutputView witness = second->outputs[output].view();
    if (witness.layout.count != candidate.outputs.at(output).layout.count ||
        !disputed(candidate, output, witness, 0).empty()) {
      return false;
    }
  }
  return true;
}

Verdict Judge::operator()(const Candidate& candidate) {
  if ((original_ == nullptr ? *this : *original_).oracle(0).rules) {
    const bool is_sampled = scrutiny_ == Scrutiny::sample;
    return verdict_on_rows(candidate.outputs.at(0), oracle(0),
                           is_sampled ? std::optional(options_.seed) : std::nullopt);
  }
  if (agrees_wholly(candidate)) return {};
  Tally tally;
  Agreement agreement;
  std::uint64_t elements = 0;
  bool is_loose = false;
  for (std::size_t output = 0; output < expectations_.size(); ++output) {
    const OutputView& found = candidate.outputs.at(output);
    const Oracle& expected = oracle(output);
    if (expected.length && found.layout.count != *expected.length) {
      return {Status::fail,
              fmt::format("output {} has {} elements, not {}", output, found.layout.count,
                          *expected.length),
              {}};
    }
    if (auto verdict = find_non_numbers(found, expected)) return *verdict;
    // A kernel whose reference solves single elements has one output.
    agreement =
        compare(candidate, output, [&](const CheckedElement& one) { tally.add(expected, one); });
    elements += found.layout.count;
    is_loose = is_loose || is_too_loose(output, candidate.precision);
  }
  const double l2_limit = kL2Limit.at(static_cast<std::size_t>(candidate.precision)) +
                          (candidate.stored_as_float32 ? 0x1p-24 : 0);
  Verdict verdict = tally.verdict(elements, options_.limit_l2 ? l2_limit : INFINITY);
  verdict.agreement = agreement;
  if (verdict.status != Status::pass || !is_loose) return verdict;
  verdict.status = Status::unsupported;
  verdict.reason = fmt::format(
      "the bounds of the class {} are so wide here that an output of half the brightness would "
      "fit; only a more precise class can pass this case",
      name_of(candidate.precision));
  return verdict;
}

}  // namespace braggbench
