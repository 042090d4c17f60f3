// Compares outputs with the reference. docs/validation.md describes the sample and the bounds.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "validate/guarded_output.hpp"
#include "validate/oracle.hpp"
#include "validate/status.hpp"

namespace braggbench {

struct Verdict {
  Status status = Status::pass;
  std::string reason;
  std::optional<double> rel_l2;  // over the elements checked
  double bound_used = 0;         // the largest error, as a share of its bound
  std::uint64_t checked = 0;
  std::uint64_t wrong = 0;
  std::uint64_t elements = 0;
};

inline Verdict verdict_of(const PortError& error) { return {error.status, error.what(), {}}; }

struct JudgeOptions {
  bool full = false;  // check every element, however long that takes
  std::uint64_t seed = 1;
  bool limit_l2 = false;  // as for the standard cases
};

struct Candidate {
  std::vector<OutputView> outputs;
  Precision precision = Precision::fp64;
  bool stored_as_float32 = false;
};

// For one problem, which must outlive it. It keeps the reference's values between candidates.
class Judge {
 public:
  Judge(const Problem& problem, JudgeOptions options) : Judge(std::vector{&problem}, options) {}
  // For outputs that are the sums of several problems' outputs.
  Judge(const std::vector<const Problem*>& summands, JudgeOptions options);

  Verdict operator()(const Candidate& candidate);

 private:
  struct Expectation {
    Elements sample;  // sorted; the same for every candidate
    std::map<Precision, std::vector<reference::Estimate>> sampled;
    std::map<Precision, std::map<std::uint64_t, reference::Estimate>> extra;
  };
  class Tally;

  [[nodiscard]] Elements choose_sample(const Oracle& oracle, std::uint64_t count) const;
  void check_output(std::size_t output, const Candidate& candidate, Tally& tally);

  JudgeOptions options_;
  double work_ = 0;
  std::vector<Oracle> oracles_;
  std::vector<Expectation> expectations_;
};

}  // namespace braggbench
