// A rotation sweep: exposures that follow each other on the spindle, of a crystal that may drift.
#pragma once

#include <cstdint>

#include "experiment/nanobragg/exposure.hpp"

namespace braggbench {

// Drifts grow evenly from nothing at the sweep's start to these values at its end.
struct SweepPlan {
  std::uint32_t frame_count = 0;
  Triple misset_drift_deg{};      // about x, y and z, as -misset
  double cell_drift_percent = 0;  // of every edge
};

// The first frame without drift, with amplitudes for all that any frame sees. Unless the recipe
// says otherwise, the phi steps resolve the rocking curves, and the beam is polarised.
Exposure build_sweep(Recipe recipe, const SweepPlan& plan, InputContext& context);

// The crystal in the middle of a frame, counted from 0. `exposure` is that of `build_sweep`.
bb_crystal crystal_in_frame(const Exposure& exposure, const SweepPlan& plan, std::uint32_t frame);

}  // namespace braggbench
