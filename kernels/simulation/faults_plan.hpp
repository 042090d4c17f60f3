// The diffraction image with a thread for each pixel. It culls as the tuned variants do, and
// computes each remaining term as the baseline does.
#pragma once

#include <cstdint>
#include <functional>

#include "kernels/common/faults_images.hpp"
#include "model/simulation.hpp"
#include "ports/common/algorithms/simulation/tuned.hpp"
#include "validate/faults/emulated_gpu.hpp"

namespace braggbench::ports::faults {

// One channel's structure factors.
struct AmplitudeTable {
  const double* amplitudes;
  IndexBox box;
};

Node node_near(Vec3 index);
Vec3 offset_from_node(Vec3 index);

// The right versions of the plan's parts.
Ray ray_to(const bb_detector& detector, Pixel pixel, SamplePoint point);
double polarisation_factor(const bb_beam& beam, Vec3 incident, Vec3 scattered);
double amplitude_of(const bb_crystal& crystal, const AmplitudeTable& table, Vec3 index);
double lattice_factor_at(const bb_crystal& crystal, Vec3 index);
double with_pixel_factors(const SimulationScene& scene, Pixel pixel, double photons);

struct SimulationPlan {
  using Problem = bb_simulation;
  using Element = double;
  static constexpr const char* kKernel = "simulation";

  explicit SimulationPlan(const bb_simulation& given);
  [[nodiscard]] std::uint64_t output_count() const { return problem.detector.pixel_count(); }
  void run(Context& context, double* image) const;

  [[nodiscard]] bb_crystal& crystal() { return problem.crystal.settings; }
  // Of each pixel: sub-pixels x layers x sources x phi steps x domains.
  [[nodiscard]] std::uint64_t step_count() const;

  Simulation problem;
  Grid grid;
  bool cull_allows_for_spread = true;  // of the phi steps and domains about their mean
  std::function<Pixel(const bb_detector&, std::uint64_t element)> locate = pixel_at;
  std::function<decltype(ray_to)> trace = ray_to;
  std::function<decltype(polarisation_factor)> polarisation = polarisation_factor;
  std::function<decltype(amplitude_of)> amplitude = amplitude_of;
  std::function<decltype(lattice_factor_at)> lattice = lattice_factor_at;
  std::function<double(double sum, double term)> add = std::plus<>();
  std::function<decltype(with_pixel_factors)> finish = with_pixel_factors;
};

}  // namespace braggbench::ports::faults
