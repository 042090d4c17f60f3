#include "kernels/background/parts.hpp"
#include "kernels/common/random_experiment.hpp"

namespace braggbench::random {
namespace {

// Uneven nodes, one of them at `x_per_A`. Samples may lie beyond either end.
ScatteringCurve draw_curve(Draws& draws, double x_per_A) {
  const std::uint32_t count = 1 + draws.count(300);
  const double spacing_per_A = draws.magnitude(0.01, 1) / count;
  std::vector<double> nodes_per_A{0};
  while (nodes_per_A.size() < count)
    nodes_per_A.push_back(nodes_per_A.back() + spacing_per_A * draws.magnitude(0.3, 3));
  const double on_sample_per_A = nodes_per_A[draws.integer(0, count - 1)];

  ScatteringCurve curve;
  const double size = draws.magnitude(0.1, 100);
  const double roughness = draws.one_of({0.0, 0.05, 1.5});  // the last makes F change its sign
  for (const double node_per_A : nodes_per_A) {
    curve.nodes_per_A.push_back(x_per_A + (node_per_A - on_sample_per_A));
    curve.amplitudes.push_back(size * (std::exp(-node_per_A) + draws.within(roughness)));
  }
  return curve;
}

}  // namespace

Background draw_background(Draws& draws) {
  const Experiment experiment = draw_experiment(draws, 20000);
  Background background{experiment.detector, experiment.beam, {}, {}};
  for (std::uint32_t left = draws.count(4); left > 0; --left) {
    const double x_per_A =
        draw_scattering_vector_per_A(draws, experiment.detector, experiment.beam).norm() / 2;
    background.scatterers.push_back(
        {draw_curve(draws, x_per_A), draws.chance(0.05) ? 0 : draws.magnitude(1e6, 1e18)});
  }
  if (draws.chance(0.3)) {
    background.base.resize(background.detector.pixel_count());
    for (double& photons : background.base) photons = draws.magnitude(1e-9, 1e6);
  }
  return background;
}

}  // namespace braggbench::random
