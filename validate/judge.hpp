// Compares outputs with the reference. docs/validate.md describes the method.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "validate/agreement.hpp"
#include "validate/verdict.hpp"
#include "validate/witness.hpp"

namespace braggbench {

struct JudgeOptions {
  bool full = false;          // put every element before the reference, however long that takes
  std::uint64_t seed = 1;     // of samples and siblings
  bool limit_l2 = false;      // as for the standard cases
  std::uint32_t repeats = 1;  // of a port's whole examination
};

struct Candidate {
  std::vector<OutputView> outputs;
  Precision precision = Precision::fp64;
  bool stored_as_float32 = false;
  WitnessList witnesses{};  // without any, the reference sees every element
};

// How much of a sibling's output is looked at, if its reference can solve single elements.
enum class Scrutiny { every_element, sample };

// For one problem, which must outlive it. It keeps the reference's values between candidates.
class Judge {
 public:
  Judge(const Problem& problem, JudgeOptions options) : Judge(std::vector{&problem}, options) {}
  // For outputs that are the sums of several problems' outputs.
  Judge(std::vector<const Problem*> summands, JudgeOptions options);
  // For a sibling of the problem of `original`, which must outlive it. That one's bounds tell it
  // where to look and what rounding is, so it needs far less of the reference.
  Judge(const Problem& sibling, Judge& original, std::uint64_t seed, Scrutiny scrutiny);

  Verdict operator()(const Candidate& candidate);

  using Visitor = std::function<void(const CheckedElement&)>;
  // Shows `visit` each element that the reference sees, and returns what covers the others. The
  // output may be too short or too long.
  Agreement compare(const Candidate& candidate, std::size_t output, const Visitor& visit);

  const Oracle& oracle(std::size_t output);
  [[nodiscard]] const Problem& problem() const { return *summands_.front(); }
  [[nodiscard]] const JudgeOptions& options() const { return options_; }

 private:
  using Estimates = std::vector<reference::Estimate>;

  // What is known of one output.
  struct Expectation {
    Elements sample;  // sorted; the same for every candidate
    std::map<Precision, Estimates> sampled;
    std::map<Precision, Tolerances> tolerances;
    std::map<Precision, bool> is_too_loose;
  };

  struct WitnessedOutputs {
    std::string witness;
    GuardedOutputs outputs;
  };

  Elements choose_sample(std::size_t output, Precision precision);
  const Estimates& sampled(std::size_t output, Precision precision);
  const Tolerances& tolerances(std::size_t output, Precision precision);
  bool is_too_loose(std::size_t output, Precision precision);
  // Null if no witness could solve the problem.
  const WitnessedOutputs* witnessed(const Candidate& candidate);
  Elements disputed(const Candidate& candidate, std::size_t output, const OutputView& witness,
                    std::size_t closest);
  bool agrees_wholly(const Candidate& candidate);

  std::vector<const Problem*> summands_;
  JudgeOptions options_;
  Judge* original_ = nullptr;
  Scrutiny scrutiny_ = Scrutiny::every_element;
  double terms_ = 0;
  std::vector<Oracle> oracles_;  // made when first needed, since some solve the whole problem
  std::vector<Expectation> expectations_;
  WitnessedOutputs witnessed_;
};

}  // namespace braggbench
