// Compares outputs with the reference. docs/validation.md describes the sample and the bounds.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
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

// One element that was checked.
struct CheckedElement {
  std::uint64_t element = 0;
  double found = 0;
  reference::Estimate expected;

  [[nodiscard]] double error() const { return found - expected.value; }
  // On the side of the error.
  [[nodiscard]] double bound() const {
    return error() > 0 ? expected.high - expected.value : expected.value - expected.low;
  }
  [[nodiscard]] double share_of_bound() const {
    return error() == 0 ? 0 : std::abs(error()) / bound();
  }
  [[nodiscard]] bool is_right() const {
    return found >= expected.low && found <= expected.high && std::isfinite(bound());
  }
  // Whether 0 would be wrong.
  [[nodiscard]] bool has_signal() const { return expected.low > 0 || expected.high < 0; }
};

// For one problem, which must outlive it. It keeps the reference's values between candidates.
class Judge {
 public:
  Judge(const Problem& problem, JudgeOptions options) : Judge(std::vector{&problem}, options) {}
  // For outputs that are the sums of several problems' outputs.
  Judge(const std::vector<const Problem*>& summands, JudgeOptions options);

  Verdict operator()(const Candidate& candidate);

  // Shows `visit` each element that a verdict rests on. The output may be too short or too long.
  void compare(const Candidate& candidate, std::size_t output,
               const std::function<void(const CheckedElement&)>& visit);
  [[nodiscard]] const Oracle& oracle(std::size_t output) const { return oracles_.at(output); }
  [[nodiscard]] const JudgeOptions& options() const { return options_; }

 private:
  struct Expectation {
    Elements sample;  // sorted; the same for every candidate
    std::map<Precision, std::vector<reference::Estimate>> sampled;
    std::map<Precision, std::map<std::uint64_t, reference::Estimate>> extra;
  };
  class Tally;

  [[nodiscard]] Elements choose_sample(const Oracle& oracle, std::uint64_t count) const;

  JudgeOptions options_;
  double work_ = 0;
  std::vector<Oracle> oracles_;
  std::vector<Expectation> expectations_;
};

}  // namespace braggbench
