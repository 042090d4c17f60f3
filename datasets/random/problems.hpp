// Small random problems over all that the headers in model/ allow, with degenerate sizes and with
// points put on discontinuities. The reference solves each in a few hundredths of a second.
#pragma once

#include "datasets/problem_data.hpp"
#include "datasets/draws.hpp"

namespace braggbench::random {

// The detector and the beam of an image kernel.
struct Experiment {
  Detector detector;
  Beam beam;
};

Experiment draw_experiment(Draws& draws, std::uint32_t most_rays);
// (d - k) / lambda of some sample, to the last bit as the reference has it.
Vector3d draw_scattering_vector_per_A(Draws& draws, const Detector& detector, const Beam& beam);

Simulation draw_simulation(Draws& draws);
Background draw_background(Draws& draws);
NoiseData draw_noise(Draws& draws);
DirectSum draw_direct_sum(Draws& draws);
SpotFindingData draw_spot_finding(Draws& draws);
IntegrationData draw_integration(Draws& draws);
ReciprocalMapData draw_reciprocal_map(Draws& draws);
FftData draw_fft(Draws& draws);

// Mostly weak, with a few peaks and some negative counts.
std::vector<bb_voxel> draw_voxels(Draws& draws, std::uint64_t count, double empty_share);

}  // namespace braggbench::random
