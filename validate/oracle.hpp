// What the judge needs to know about one output of a problem.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/experiment.h"
#include "reference/estimate.hpp"

namespace braggbench {

using Elements = std::vector<std::uint64_t>;

// Several threads may call it at once.
using Evaluator = std::function<reference::Estimate(std::uint64_t element)>;

// For an output of which many are right. Each row is judged whole, by rules and not by ranges.
struct RowRules {
  const char* row_name;
  std::uint64_t row_length;
  // Why a row is wrong, or nothing. Several threads may call it at once.
  std::function<std::optional<std::string>(std::uint64_t row, std::span<const double> values)>
      flaw_of;
};

struct Oracle {
  std::function<Evaluator(const reference::Rounding&)> evaluator;
  // Where a sample must look besides at random: edges, corners and predicted signal.
  std::function<Elements(std::uint64_t seed)> landmarks;
  // An element's place, in the field's words.
  std::function<std::string(std::uint64_t element)> describe;
  // Set where the reference solves all of the output at once. Then all of it is checked.
  std::optional<std::uint64_t> length = std::nullopt;
  // How the elements are laid out: as pixels, as rows with these columns, or as a plain list.
  const bb_detector* detector = nullptr;
  std::span<const char* const> columns{};
  // A port may skip the terms that are below this share of a peak.
  double skippable_share = 0;
  // If they are set, the evaluator only gives one right answer, without bounds.
  std::optional<RowRules> rules{};
};

// An Oracle::evaluator from a class of the reference. The problem must outlive it.
template <class Reference, class ProblemStruct>
auto evaluator_of(const ProblemStruct& problem) {
  return [&problem](const reference::Rounding& rounding) -> Evaluator {
    return Reference(problem, rounding);
  };
}

}  // namespace braggbench
