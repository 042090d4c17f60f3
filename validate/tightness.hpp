// How closely the bounds fit the errors of ports that pass.
#pragma once

#include <cstdint>
#include <map>

#include "validate/judge.hpp"

namespace braggbench {

class Tightness {
 public:
  // Leaves out what is exact or may be 0, ties and lopsided ranges: on a discontinuity or under a
  // floor, a port uses all of its bound by design.
  void add(const CheckedElement& one);

  [[nodiscard]] bool is_all_exact() const { return bounded_elements_ == 0; }
  [[nodiscard]] double most_bound_used() const { return most_bound_used_; }
  // The relative error in one element that is caught in this share of those that are not exact.
  // It is rounded up, by at most a fifth.
  [[nodiscard]] double error_caught_in(double share) const;

 private:
  std::uint64_t bounded_elements_ = 0;
  double most_bound_used_ = 0;
  std::map<int, std::uint64_t> counts_by_quarter_octave_;  // of bound / value
};

}  // namespace braggbench
