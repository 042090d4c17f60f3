// Compares one image of a campaign with the reference. The bounds are those of `validate`, and the
// sample is small enough for the run to go on meanwhile.
#pragma once

#include <cstdint>
#include <span>

#include "api/renderer.hpp"
#include "campaign/pulses.hpp"

namespace braggbench {

struct CheckTotals {
  std::uint64_t images = 0;
  std::uint64_t elements = 0;
  double rel_l2 = 0;      // of the photons checked, in the worst image
  double bound_used = 0;  // the largest error, as a share of its bound

  void add(const CheckTotals& other);
};

// Throws a PortError that names a wrong pixel.
CheckTotals check_image(const Pulse& pulse, ImagePrecisions precisions,
                        std::span<const double> photons, std::span<const std::uint32_t> counts);

}  // namespace braggbench
