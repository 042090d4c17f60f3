// An image kernel as a function object, for the models that launch those. Beside what steps.hpp
// asks of it, the Device has:
//   kIsForGpu
//   Group<kRows>             the GroupShape of a thread's pixels, which has kRows on a GPU
//   each_group<Named, Shape, kLeastBlocks>(extent, panel_count, visit)
//                            calls visit(first pixel) for each group. kLeastBlocks of 128 threads
//                            must fit a multiprocessor, which caps the registers; 0 leaves them
//                            free
#pragma once

#include <cstdint>

#include "ports/common/algorithms/images/experiment.hpp"
#include "ports/common/algorithms/images/experiment_inputs.hpp"

namespace braggbench::ports {

// A rectangle of pixels, one in each lane.
template <class GroupLanes, std::uint32_t kColumns>
struct GroupShape {
  using Lanes = GroupLanes;
  static constexpr std::uint32_t kFast = kColumns;
  static constexpr std::uint32_t kSlow = Lanes::kCount / kColumns;
};

// A panel in tiles of kFast x kSlow groups.
template <class Shape, std::uint32_t kFast, std::uint32_t kSlow>
class PanelTiles {
 public:
  static constexpr std::uint32_t kGroups = kFast * kSlow;

  explicit PanelTiles(PanelExtent extent)
      : tiles_fast_((extent.fast - 1) / (kFast * Shape::kFast) + 1),
        tiles_slow_((extent.slow - 1) / (kSlow * Shape::kSlow) + 1) {}

  [[nodiscard]] std::uint64_t count() const { return std::uint64_t{tiles_fast_} * tiles_slow_; }

  // The tiles of all panels are numbered through.
  [[nodiscard]] BB_INLINE Pixel first_pixel(std::uint32_t tile, std::uint32_t group) const {
    const std::uint32_t row = tile / tiles_fast_;
    return {row / tiles_slow_, (tile % tiles_fast_ * kFast + group % kFast) * Shape::kFast,
            (row % tiles_slow_ * kSlow + group / kFast) * Shape::kSlow};
  }

 private:
  std::uint32_t tiles_fast_;
  std::uint32_t tiles_slow_;
};

// On a GPU a warp is 8 x 4 groups: compact, so that few warps touch a spot, and 64 bytes wide.
template <class Shape>
using GpuTiles = PanelTiles<Shape, 8, 16>;

// Sets an element to kernel(pixel, element), or to 0 if it is masked.
template <class Kernel>
struct FillPixel {
  Kernel kernel;
  double* image;

  BB_INLINE void operator()(Pixel pixel) const {
    const bb_detector& detector = kernel.scene.detector;
    if (!is_on_panel(detector, pixel)) return;
    const std::uint64_t element = element_of(detector, pixel);
    image[element] = is_masked(detector, element) ? 0 : kernel(pixel, element);
  }
};

// Sets each element of a group to kernel.finish(element, its lane of kernel(group)), or to 0 if it
// is masked.
template <class Kernel, class Shape>
struct FillGroup {
  using Lanes = typename Shape::Lanes;

  Kernel kernel;
  double* image;

  BB_INLINE void operator()(Pixel corner) const {
    const bb_detector& detector = kernel.tuned.scene.detector;
    const auto pixel_in = [&](int lane) {
      return Pixel{corner.panel, corner.fast + lane % Shape::kFast,
                   corner.slow + lane / Shape::kFast};
    };
    PixelGroup<Lanes> group{detector.panels[corner.panel], {}, {}};
    bool any_wanted = false;
    each_in_turn<Lanes>([&](int lane) {
      const Pixel pixel = pixel_in(lane);
      group.fast[lane] = pixel.fast;
      group.slow[lane] = pixel.slow;
      any_wanted |=
          is_on_panel(detector, pixel) && !is_masked(detector, element_of(detector, pixel));
    });
    PerLane<Lanes> values{};
    if (any_wanted) values = kernel(group);
    each_in_turn<Lanes>([&](int lane) {
      if (!is_on_panel(detector, pixel_in(lane))) return;
      const std::uint64_t element = element_of(detector, pixel_in(lane));
      image[element] = is_masked(detector, element) ? 0 : kernel.finish(element, values[lane]);
    });
  }
};

template <class Device>
struct ImageFiller {
  Device device;
  PanelExtent extent;
  double* image;

  template <class Kernel>
  void by_pixel(const Kernel& kernel) const {
    device.template each_group<Kernel, GroupShape<UnrolledLanes<1>, 1>, 0>(
        extent, kernel.scene.detector.panel_count, FillPixel<Kernel>{kernel, image});
  }

  template <unsigned kLeastBlocks = 0, class Kernel>
  void by_group(const Kernel& kernel) const {
    using Shape = typename Device::template Group<Kernel::kRowsOnGpu>;
    device.template each_group<Kernel, Shape, kLeastBlocks>(
        extent, kernel.tuned.scene.detector.panel_count, FillGroup<Kernel, Shape>{kernel, image});
  }
};

}  // namespace braggbench::ports
