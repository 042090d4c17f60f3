// A picture of each kind of output.
#pragma once

#include "model/experiment.h"
#include "reports/viewer/picture.hpp"
#include "validate/rounding.hpp"

namespace braggbench::viewer {

struct Subject {
  const Problem& problem;
  const Candidate& candidate;
  const Verdict& verdict;
  double most_work;  // of the reference

  [[nodiscard]] reference::Rounding rounding() const { return rounding_of(candidate.precision); }

  // Against the range that the judge holds this candidate to.
  [[nodiscard]] CheckedElement check(double found, const reference::Estimate& expected) const {
    return {0, found, candidate.stored_as_float32 ? widened_for_float32(expected) : expected};
  }
};

Picture draw_image(const Subject& subject, const bb_detector& detector);
Picture draw_spots(const Subject& subject);
Picture draw_reflections(const Subject& subject);

}  // namespace braggbench::viewer
