// Random detectors and beams.
#pragma once

#include "datasets/draws.hpp"
#include "model/experiment.hpp"

namespace braggbench::random {

// The detector and the beam of an image kernel.
struct Experiment {
  Detector detector;
  Beam beam;
};

Experiment draw_experiment(Draws& draws, std::uint32_t most_rays);
// (d - k) / lambda of some sample, to the last bit as the reference has it.
Vector3d draw_scattering_vector_per_A(Draws& draws, const Detector& detector, const Beam& beam);

}  // namespace braggbench::random
