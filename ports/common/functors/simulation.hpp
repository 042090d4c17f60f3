// The tuned simulation on a Device of images.hpp.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/simulation/inputs.hpp"
#include "ports/common/functors/images.hpp"

namespace braggbench::ports {

template <bool kPlain, class Lattice>
struct SimulateTuned {
  // Pixels that share a GPU's thread share its loads and loop counters. Compact spots gain more
  // from each pixel skipping its own terms.
  static constexpr int kRowsOnGpu = kPlain && !Lattice::kCompact ? 2 : 1;

  TunedSimulation tuned;
  Lattice lattice;

  template <class Lanes>
  BB_INLINE PerLane<Lanes> operator()(const PixelGroup<Lanes>& group) const {
    return tuned_photons<kPlain>(tuned, lattice, group);
  }
  BB_INLINE static double finish(std::uint64_t /*element*/, double photons) { return photons; }
};

template <class Lattice>
struct SimulateSingleTerms {
  static constexpr int kRowsOnGpu = 4;

  TunedSimulation tuned;
  Lattice lattice;

  template <class Lanes>
  BB_INLINE PerLane<Lanes> operator()(const PixelGroup<Lanes>& group) const {
    return single_term_photons(tuned, lattice, group);
  }
  BB_INLINE static double finish(std::uint64_t /*element*/, double photons) { return photons; }
};

struct FinishPixels {
  SimulationScene scene;
  const double* photons;

  BB_INLINE double operator()(Pixel pixel, std::uint64_t element) const {
    return apply_pixel_factors(scene, pixel, photons[element]);
  }
};

// The second pass of every variant.
template <class Device>
void finish_pixels(const Device& device, const SimulationScene& scene, PanelExtent extent,
                   double* image) {
  if (has_pixel_factors(scene.settings))
    ImageFiller<Device>{device, extent, image}.by_pixel(FinishPixels{scene, image});
}

template <class Device, class Real>
void run_tuned_simulation(bb_context& context, SimulationInputs& inputs, double* image) {
  const Device device(context);
  const TunedSimulation tuned = inputs.plan_and_sum_if_sparse<Real>(device, image);
  const ImageFiller<Device> fill{device, inputs.extent(), image};
  const auto single_term = [&](auto lattice) {
    fill.template by_group<3>(SimulateSingleTerms<decltype(lattice)>{tuned, lattice});
  };
  // On a CPU the tests for the rarer features stand outside the SIMD loops, so one version serves.
  const auto many_terms = [&](auto lattice) {
    using Lattice = decltype(lattice);
    if constexpr (Device::kIsForGpu) {
      constexpr unsigned kLeastBlocks = Lattice::kCompact ? 4 : 3;
      if (is_plain(tuned.scene))
        return fill.template by_group<kLeastBlocks>(SimulateTuned<true, Lattice>{tuned, lattice});
    }
    fill.template by_group<3>(SimulateTuned<false, Lattice>{tuned, lattice});
  };
  if (!tuned.is_sparse) with_tuned_path<Real>(tuned, single_term, many_terms);
  finish_pixels(device, tuned.scene, inputs.extent(), image);
}

}  // namespace braggbench::ports
