// A picture of each kind of output.
#pragma once

#include <array>

#include "model/experiment.h"
#include "reports/viewer/picture.hpp"

namespace braggbench::viewer {

struct Subject {
  const Problem& problem;
  const Candidate& candidate;
  const Verdict& verdict;
  double most_work;  // of the reference

  [[nodiscard]] reference::Rounding rounding() const {
    constexpr std::array kByPrecision{reference::kFp64, reference::kMixed, reference::kFp32};
    return kByPrecision.at(static_cast<std::size_t>(candidate.precision));
  }

  // Against the range that the judge holds this candidate to.
  [[nodiscard]] CheckedElement check(double found, const reference::Estimate& expected) const {
    const double storage_error = 0x1p-24 * expected.largest_modulus() + 0x1p-149;
    return {0, found, expected.widened(candidate.stored_as_float32 ? storage_error : 0)};
  }
};

Picture draw_image(const Subject& subject, const bb_detector& detector);
Picture draw_spots(const Subject& subject);
Picture draw_reflections(const Subject& subject);

}  // namespace braggbench::viewer
