// Serial fp64 structure factors, one index at a time.
#pragma once

#include <complex>
#include <cstdint>

#include "model/direct_sum.h"
#include "reference/estimate.hpp"

namespace braggbench::reference {

struct ComplexEstimate {
  std::complex<double> value;
  double error = 0;  // bounds the modulus of a right answer's difference from it
};

class DirectSum {
 public:
  // The problem must outlive this object.
  DirectSum(const bb_direct_sum& problem, const Rounding& rounding)
      : problem_(problem), rounding_(rounding) {}
  DirectSum(bb_direct_sum&& temporary, const Rounding& rounding) = delete;

  [[nodiscard]] ComplexEstimate structure_factor(std::uint64_t index) const;

  // The real part of F number element / 2 if the element is even, else its imaginary part.
  [[nodiscard]] Estimate operator()(std::uint64_t element) const {
    const ComplexEstimate f = structure_factor(element / 2);
    return Estimate::within(element % 2 == 0 ? f.value.real() : f.value.imag(), f.error);
  }

 private:
  const bb_direct_sum& problem_;
  Rounding rounding_;
};

}  // namespace braggbench::reference
