// The serial fp64 amorphous background, one pixel at a time.
#pragma once

#include <cstdint>
#include <vector>

#include "model/background.h"
#include "reference/experiment.hpp"

namespace braggbench::reference {

class Background {
 public:
  // The problem must outlive this object, and its base image be on the host.
  Background(const bb_background& problem, const Rounding& rounding)
      : problem_(problem), rounding_(rounding), points_(sample_points(*problem.detector)) {}
  Background(bb_background&& temporary, const Rounding& rounding) = delete;

  // Photons in one pixel.
  [[nodiscard]] Estimate operator()(std::uint64_t element) const;

 private:
  const bb_background& problem_;
  Rounding rounding_;
  std::vector<SamplePoint> points_;
};

}  // namespace braggbench::reference
