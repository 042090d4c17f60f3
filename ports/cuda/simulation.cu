#include "ports/common/simulation_inputs.hpp"
#include "ports/cuda/pixel_grid.cuh"
#include "ports/cuda/variants.hpp"

namespace braggbench::ports::cuda {
namespace {

__global__ void simulate_baseline(const __grid_constant__ SimulationScene scene, double* image) {
  fill_own_pixel(scene.detector, image,
                 [&](Pixel pixel, std::uint64_t) { return baseline_photons(scene, pixel); });
}

// Pixels that share a thread share its loads and loop counters. Compact spots gain more from each
// pixel skipping its own terms.
template <bool kPlain, class Lattice>
constexpr int kRowsPerThread = kPlain && !Lattice::kCompact ? 2 : 1;

template <bool kPlain, class Lattice>
__global__ void __launch_bounds__(kThreadsPerBlock, kPlain ? 4 : 3)
    simulate_tuned(const __grid_constant__ TunedSimulation tuned,
                   const __grid_constant__ Lattice lattice, double* image) {
  fill_own_pixels<kRowsPerThread<kPlain, Lattice>>(
      tuned.scene.detector, image,
      [&](const auto& group) { return tuned_photons<kPlain>(tuned, lattice, group); },
      [](std::uint64_t, double photons) { return photons; });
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

template <bool kPlain, class Lattice>
void launch_tuned(const PixelGrid& grid, const TunedSimulation& tuned, const Lattice& lattice,
                  double* image) {
  grid.launch<kRowsPerThread<kPlain, Lattice>>(simulate_tuned<kPlain, Lattice>, tuned, lattice,
                                               image);
}

template <class Real>
void run_tuned(Context& context, SimulationInputs& inputs, double* image) {
  const TunedSimulation tuned = inputs.plan_tuned();
  const PixelGrid grid{context, inputs.extent(), tuned.scene.detector.panel_count};
  with_lattice<Real>(tuned.scene.crystal, [&](const auto& lattice) {
    if (is_plain(tuned.scene)) {
      launch_tuned<true>(grid, tuned, lattice, image);
    } else {
      launch_tuned<false>(grid, tuned, lattice, image);
    }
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
