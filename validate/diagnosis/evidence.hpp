// What was found in the first output of a candidate that is wrong.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "validate/judge.hpp"

namespace braggbench {

// It refers to the judge and to the outputs, which must outlive it.
struct Evidence {
  const Oracle* oracle = nullptr;
  OutputView found;
  std::optional<OutputView> other_run;  // of the same job
  std::vector<CheckedElement> checked;  // by element, like the next
  std::vector<CheckedElement> wrong;

  [[nodiscard]] bool has_wrong_length() const {
    return oracle->length && *oracle->length != found.layout.count;
  }
};

// The modulus of the largest expected value; 0 if there is none.
double largest_expected(const std::vector<CheckedElement>& elements);

// Nothing if every element is within its bound.
std::optional<Evidence> gather_evidence(Judge& judge, const Candidate& candidate,
                                        const Candidate* other_run = nullptr);

// A small table of the worst elements, then their patterns, in lines for people to read.
std::vector<std::string> explain(Judge& judge, const Candidate& candidate,
                                 const Evidence& evidence);

// A sentence for each pattern of docs/validate.md that the evidence shows.
std::vector<std::string> find_patterns(const Evidence& evidence);

// A PNG of the stacked panels, or of other outputs in rows. docs/validate.md gives the colours.
std::string difference_png(const Evidence& evidence);

}  // namespace braggbench
