// The simulation on a GPU: one thread a pixel, or a few.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "ports/common/algorithms/simulation/inputs.hpp"
#include "ports/common/gpu/pixel_grid.cuh"
#include "ports/common/gpu/step_device.cuh"

namespace braggbench::ports::gpu {

template <class Card>
__global__ void simulate_baseline(BB_IN_PLACE SimulationScene scene, double* image) {
  fill_own_pixel<Card>(scene.detector, image,
                       [&](Pixel pixel, std::uint64_t) { return baseline_photons(scene, pixel); });
}

// Pixels that share a thread share its loads and loop counters. Compact spots gain more from each
// pixel skipping its own terms.
template <bool kPlain, class Lattice>
constexpr int kRowsPerThread = kPlain && !Lattice::kCompact ? 2 : 1;

template <class Card, bool kPlain, class Lattice>
__global__ void __launch_bounds__(Card::kBlockThreads,
                                  Card::simulation_residents(kPlain, Lattice::kCompact))
    simulate_tuned(BB_IN_PLACE TunedSimulation tuned, BB_IN_PLACE Lattice lattice, double* image) {
  fill_own_pixels<Card, kRowsPerThread<kPlain, Lattice>>(
      tuned.scene.detector, image,
      [&](const auto& group) { return tuned_photons<kPlain>(tuned, lattice, group); },
      [](std::uint64_t, double photons) { return photons; });
}

template <class Card, class Lattice>
__global__ void __launch_bounds__(Card::kBlockThreads, Card::simulation_residents(true, false))
    simulate_single_terms(BB_IN_PLACE TunedSimulation tuned, BB_IN_PLACE Lattice lattice,
                          double* image) {
  fill_own_pixels<Card, Card::kSingleTermRows>(
      tuned.scene.detector, image,
      [&](const auto& group) { return single_term_photons(tuned, lattice, group); },
      [](std::uint64_t, double photons) { return photons; });
}

template <class Card>
__global__ void finish_pixels(BB_IN_PLACE SimulationScene scene, double* image) {
  fill_own_pixel<Card>(scene.detector, image, [&](Pixel pixel, std::uint64_t element) {
    return apply_pixel_factors(scene, pixel, image[element]);
  });
}

template <class Card>
void finish_image(Context& context, PanelExtent extent, const SimulationScene& scene,
                  double* image) {
  if (has_pixel_factors(scene.settings))
    context.launch<finish_pixels<Card>>(pixel_grid<Card>(extent, scene.detector), scene, image);
}

template <class Card>
void run_simulation_baseline(Context& context, SimulationInputs& inputs, double* image) {
  const SimulationScene scene = inputs.plan_baseline();
  context.launch<simulate_baseline<Card>>(pixel_grid<Card>(inputs.extent(), scene.detector), scene,
                                          image);
  finish_image<Card>(context, inputs.extent(), scene, image);
}

template <class Card, bool kPlain, class Lattice>
void launch_tuned(Context& context, PanelExtent extent, const TunedSimulation& tuned,
                  const Lattice& lattice, double* image) {
  context.launch<simulate_tuned<Card, kPlain, Lattice>>(
      pixel_grid<Card, kRowsPerThread<kPlain, Lattice>>(extent, tuned.scene.detector), tuned,
      lattice, image);
}

template <class Card, class Real>
void run_simulation_tuned(Context& context, SimulationInputs& inputs, double* image) {
  const TunedSimulation tuned =
      inputs.plan_and_sum_if_sparse<Real>(StepDevice<Card, true>(context), image);
  const auto single_term = [&](const auto& lattice) {
    context.launch<simulate_single_terms<Card, std::decay_t<decltype(lattice)>>>(
        pixel_grid<Card, Card::kSingleTermRows>(inputs.extent(), tuned.scene.detector), tuned,
        lattice, image);
  };
  const auto many_terms = [&](const auto& lattice) {
    if (is_plain(tuned.scene)) {
      launch_tuned<Card, true>(context, inputs.extent(), tuned, lattice, image);
    } else {
      launch_tuned<Card, false>(context, inputs.extent(), tuned, lattice, image);
    }
  };
  if (!tuned.is_sparse) {
    with_tuned_path<Real>(tuned, single_term, many_terms);
  }
  finish_image<Card>(context, inputs.extent(), tuned.scene, image);
}

template <class Card>
std::vector<bb_variant> simulation_variants() {
  return {make_variant<run_simulation_baseline<Card>>("baseline", BB_FP64),
          make_variant<run_simulation_tuned<Card, double>>("tuned", BB_FP64),
          make_variant<run_simulation_tuned<Card, float>>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::gpu
