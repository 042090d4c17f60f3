// Parallel loops over the pixels of a detector.
#pragma once

#include <cstdint>

#include "ports/common/experiment.hpp"
#include "ports/common/experiment_inputs.hpp"
#include "ports/common/simd_lanes.hpp"
#include "ports/openmp/context.hpp"

namespace braggbench::ports::openmp {

// A square tile, since neighbours in both directions lie in the same spots.
struct TileLanes : SimdLanes<16> {
  static constexpr int kEdge = 4;
};

// Calls visit(first pixel) for each run of `kRows` rows and `kColumns` columns. Pixels differ
// widely in cost, so threads take runs as they finish.
template <std::uint32_t kRows, std::uint32_t kColumns, class Visit>
void for_each_run(const Context& context, const bb_detector& detector, PanelExtent extent,
                  const Visit& visit) {
#pragma omp parallel for collapse(3) schedule(dynamic) num_threads(context.threads())
  for (std::uint32_t panel = 0; panel < detector.panel_count; ++panel) {
    for (std::uint32_t slow = 0; slow < extent.slow; slow += kRows) {
      for (std::uint32_t fast = 0; fast < extent.fast; fast += kColumns) {
        visit(Pixel{panel, fast, slow});
      }
    }
  }
}

// Sets each element to value_of(pixel, element), or to 0 where it is masked.
template <class ValueOf>
void fill_by_pixel(const Context& context, const bb_detector& detector, PanelExtent extent,
                   double* image, const ValueOf& value_of) {
  constexpr std::uint32_t kColumns = 128;
  for_each_run<1, kColumns>(context, detector, extent, [&](Pixel pixel) {
    for (std::uint32_t n = 0; n < kColumns && is_on_panel(detector, pixel); ++n, ++pixel.fast) {
      const std::uint64_t element = element_of(detector, pixel);
      image[element] = is_masked(detector, element) ? 0 : value_of(pixel, element);
    }
  });
}

// Sets each element to finish(element, its lane of values_of(tile)), or to 0 where it is masked.
template <class ValuesOf, class Finish>
void fill_by_tile(const Context& context, const bb_detector& detector, PanelExtent extent,
                  double* image, const ValuesOf& values_of, const Finish& finish) {
  constexpr std::uint32_t kEdge = TileLanes::kEdge;
  constexpr std::uint32_t kTiles = 16;
  for_each_run<kEdge, kTiles * kEdge>(context, detector, extent, [&](Pixel corner) {
    PixelGroup<TileLanes> tile{detector.panels[corner.panel], {}, {}};
    for (std::uint32_t n = 0; n < kTiles && is_on_panel(detector, corner); ++n) {
      PerLane<TileLanes, std::uint64_t> elements{};
      PerLane<TileLanes, bool> wanted{};
      bool any_wanted = false;
      each_in_turn<TileLanes>([&](int lane) {
        const Pixel pixel{corner.panel, corner.fast + lane % kEdge, corner.slow + lane / kEdge};
        tile.fast[lane] = pixel.fast;
        tile.slow[lane] = pixel.slow;
        if (!is_on_panel(detector, pixel)) return;
        elements[lane] = element_of(detector, pixel);
        image[elements[lane]] = 0;
        wanted[lane] = !is_masked(detector, elements[lane]);
        any_wanted = any_wanted || wanted[lane];
      });
      corner.fast += kEdge;
      if (!any_wanted) continue;

      PerLane<TileLanes> values;
      context.vectorised([&] { values = values_of(tile); });
      each_in_turn<TileLanes>([&](int lane) {
        if (wanted[lane]) image[elements[lane]] = finish(elements[lane], values[lane]);
      });
    }
  });
}

}  // namespace braggbench::ports::openmp
