#include <type_traits>

#include "ports/common/simulation_inputs.hpp"
#include "ports/cuda/pixel_grid.cuh"
#include "ports/cuda/variants.hpp"

namespace braggbench::ports::cuda {
namespace {

__global__ void simulate_baseline(const __grid_constant__ SimulationScene scene, double* image) {
  fill_own_pixel(scene.detector, image,
                 [&](Pixel pixel, std::uint64_t) { return baseline_photons(scene, pixel); });
}

template <bool kPlain, class Lattice>
__global__ void __launch_bounds__(kThreadsPerTile)
    simulate_tuned(const __grid_constant__ TunedSimulation tuned,
                   const __grid_constant__ Lattice lattice, double* image) {
  fill_own_pixel(tuned.scene.detector, image, [&](Pixel pixel, std::uint64_t) {
    return tuned_photons<kPlain>(tuned, lattice, alone(tuned.scene.detector, pixel))[0];
  });
}

__global__ void finish_pixels(const __grid_constant__ SimulationScene scene, double* image) {
  fill_own_pixel(scene.detector, image, [&](Pixel pixel, std::uint64_t element) {
    return apply_pixel_factors(scene, pixel, image[element]);
  });
}

void run_baseline(Context& context, SimulationInputs& inputs, double* image) {
  const SimulationScene scene = inputs.plan_baseline();
  const PixelGrid grid{context, inputs.extent(), scene.detector.panel_count};
  grid.launch(simulate_baseline, scene, image);
  if (has_pixel_factors(scene.settings)) grid.launch(finish_pixels, scene, image);
}

template <class Real>
void run_tuned(Context& context, SimulationInputs& inputs, double* image) {
  const TunedSimulation tuned = inputs.plan_tuned();
  const PixelGrid grid{context, inputs.extent(), tuned.scene.detector.panel_count};
  with_lattice<Real>(tuned.scene.crystal, [&](const auto& lattice) {
    using Lattice = std::decay_t<decltype(lattice)>;
    grid.launch(
        is_plain(tuned.scene) ? simulate_tuned<true, Lattice> : simulate_tuned<false, Lattice>,
        tuned, lattice, image);
  });
  if (has_pixel_factors(tuned.scene.settings)) grid.launch(finish_pixels, tuned.scene, image);
}

}  // namespace

std::vector<bb_variant> simulation_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_tuned<double>>("tuned", BB_FP64),
          make_variant<run_tuned<float>>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::cuda
