// The Fourier transform of a reciprocal map by direct sums, along one axis after the other.
#pragma once

#include <cstdint>
#include <vector>

#include <Eigen/Core>

#include "model/fft.h"
#include "reference/estimate.hpp"

namespace braggbench::reference {

class DirectTransform {
 public:
  // The constructor computes the whole output.
  DirectTransform(const bb_fft& problem, const Rounding& rounding);

  // Of the output: a point's real part, and then its imaginary part.
  Estimate operator()(std::uint64_t element) const;

 private:
  std::vector<Eigen::MatrixXcd> sections_;  // for each m2, by m0 and m1
  double error_ = 0;
};

}  // namespace braggbench::reference
