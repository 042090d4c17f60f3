// Parallel loops over the pixels of a detector.
#pragma once

#include <algorithm>
#include <cstdint>

#include "ports/common/algorithms/images/experiment.hpp"
#include "ports/common/algorithms/images/experiment_inputs.hpp"
#include "ports/common/cpu/simd_lanes.hpp"
#include "ports/openmp/context.hpp"

namespace braggbench::ports::openmp {

// A square tile, since neighbours in both directions lie in the same spots.
struct TileLanes : SimdLanes<16> {
  static constexpr int kEdge = 4;
};

// Calls visit(first pixel) for each run of `rows` rows and `columns` columns. Pixels differ
// widely in cost, so threads take runs as they finish.
template <class Visit>
void for_each_run(const Context& context, const bb_detector& detector, PanelExtent extent,
                  std::uint32_t rows, std::uint32_t columns, const Visit& visit) {
#pragma omp parallel for collapse(3) schedule(dynamic) num_threads(context.threads())
  for (std::uint32_t panel = 0; panel < detector.panel_count; ++panel) {
    for (std::uint32_t slow = 0; slow < extent.slow; slow += rows) {
      for (std::uint32_t fast = 0; fast < extent.fast; fast += columns) {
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
  for_each_run(context, detector, extent, 1, kColumns, [&](Pixel pixel) {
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
  // Some 64 runs a thread, so that all finish together; longer ones are cheaper to hand out.
  const auto tiles = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(
      detector.pixel_count / TileLanes::kCount / 64 / context.threads(), 2, 16));
  for_each_run(context, detector, extent, kEdge, tiles * kEdge, [&](Pixel corner) {
    PixelGroup<TileLanes> tile{detector.panels[corner.panel], {}, {}};
    for (std::uint32_t n = 0; n < tiles && is_on_panel(detector, corner); ++n) {
      PerLane<TileLanes, std::uint64_t> elements{};
      PerLane<TileLanes, bool> wanted{};
      bool any_wanted = false;
      each_in_turn<TileLanes>([&](int lane) {
        const Pixel pixel{corner.panel, corner.fast + lane % kEdge, corner.slow + lane / kEdge};
        tile.fast[lane] = pixel.fast;
        tile.slow[lane] = pixel.slow;
        if (!is_on_panel(detector, pixel)) return;
        elements[lane] = element_of(detector, pixel);
        wanted[lane] = !is_masked(detector, elements[lane]);
        if (!wanted[lane]) image[elements[lane]] = 0;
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
