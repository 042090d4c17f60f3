#include <type_traits>

#include "ports/common/algorithms/simulation/inputs.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/openmp/pixel_loops.hpp"
#include "ports/openmp/step_device.hpp"

namespace braggbench::ports::openmp {
namespace {

void finish_pixels(const Context& context, const SimulationScene& scene, PanelExtent extent,
                   double* image) {
  if (!has_pixel_factors(scene.settings)) return;
  fill_by_pixel(context, scene.detector, extent, image, [&](Pixel pixel, std::uint64_t element) {
    return apply_pixel_factors(scene, pixel, image[element]);
  });
}

void run_baseline(Context& context, SimulationInputs& inputs, double* image) {
  const SimulationScene scene = inputs.plan_baseline();
  fill_by_pixel(context, scene.detector, inputs.extent(), image,
                [&](Pixel pixel, std::uint64_t) { return baseline_photons(scene, pixel); });
  finish_pixels(context, scene, inputs.extent(), image);
}

template <class Real>
void run_tuned(Context& context, SimulationInputs& inputs, double* image) {
  const TunedSimulation tuned =
      inputs.plan_and_sum_if_sparse<Real>(StepDevice<true>(context), image);
  const auto fill = [&](const auto& photons_of) {
    fill_by_tile(context, tuned.scene.detector, inputs.extent(), image, photons_of,
                 [](std::uint64_t, double photons) { return photons; });
  };
  using Tile = PixelGroup<TileLanes>;
  const auto single_term = [&](const auto& lattice) {
    fill([&](const Tile& tile) { return single_term_photons(tuned, lattice, tile); });
  };
  // The tests for the rarer features stand outside the SIMD loops, so one version serves all.
  const auto many_terms = [&](const auto& lattice) {
    fill([&](const Tile& tile) { return tuned_photons<false>(tuned, lattice, tile); });
  };
  if (!tuned.is_sparse) {
    with_tuned_path<Real>(tuned, single_term, many_terms);
  }
  finish_pixels(context, tuned.scene, inputs.extent(), image);
}

}  // namespace

std::vector<bb_variant> simulation_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_tuned<double>>("tuned", BB_FP64),
          make_variant<run_tuned<float>>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::openmp
