// Launches over the pixels of a detector. A team takes a tile of a panel, and each of its threads
// takes groups of pixels, one pixel in each lane.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ports/common/algorithms/images/experiment.hpp"
#include "ports/common/algorithms/images/experiment_inputs.hpp"
#include "ports/kokkos/launch.hpp"

namespace braggbench::ports::kokkos {

// A group's size in pixels, and a tile's in groups. On a GPU a warp is 8 x 4 groups: compact, so
// that few warps touch a spot, and 64 bytes wide.
template <std::uint32_t kColumns, std::uint32_t kRows>
struct Tiling {
  using GroupLanes = Lanes<kColumns * kRows>;
  using Group = PixelGroup<GroupLanes>;
  static constexpr std::uint32_t kGroupFast = kColumns;
  static constexpr std::uint32_t kGroupSlow = kRows;
  static constexpr std::uint32_t kTileFast = kOnGpu ? 8 : 64 / kColumns;
  static constexpr std::uint32_t kTileSlow = kOnGpu ? kBlockThreads / kTileFast : 1;
};

// A CPU's group is square, since neighbours in both directions lie in the same spots.
template <std::uint32_t kRowsOnGpu>
using TunedTiling = std::conditional_t<kOnGpu, Tiling<1, kRowsOnGpu>, Tiling<4, 4>>;

// Calls visit(first pixel) for each group of the team's tile.
template <class Tiles, class Visit>
struct VisitGroups {
  Visit visit;
  std::uint32_t tiles_fast;
  std::uint32_t tiles_slow;

  BB_FLATTEN KOKKOS_FUNCTION void operator()(const Member& team) const {
    const auto tile = static_cast<std::uint32_t>(team.league_rank());
    const std::uint32_t row = tile / tiles_fast;
    const Pixel corner{row / tiles_slow, tile % tiles_fast * Tiles::kTileFast,
                       row % tiles_slow * Tiles::kTileSlow};
    // A loop over the one group of a GPU's thread would cost it registers.
    constexpr std::uint32_t kEach = Tiles::kTileFast * Tiles::kTileSlow / kTeamSize;
    const auto first = static_cast<std::uint32_t>(team.team_rank()) * kEach;
    for (std::uint32_t turn = 0; turn < kEach; ++turn) {
      const std::uint32_t group = first + turn;
      visit(Pixel{corner.panel, (corner.fast + group % Tiles::kTileFast) * Tiles::kGroupFast,
                  (corner.slow + group / Tiles::kTileFast) * Tiles::kGroupSlow});
    }
  }
};

// Sets an element to kernel(pixel, element), or to 0 if it is masked.
template <class Kernel>
struct FillPixel {
  Kernel kernel;
  Borrowed<double> image;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Pixel pixel) const {
    const bb_detector& detector = kernel.scene.detector;
    if (!is_on_panel(detector, pixel)) return;
    const std::uint64_t element = element_of(detector, pixel);
    image(element) = is_masked(detector, element) ? 0 : kernel(pixel, element);
  }
};

// Sets each element of a group to kernel.finish(element, its lane of kernel(group)), or to 0 if it
// is masked.
template <class Kernel>
struct FillGroup {
  using Tiles = typename Kernel::Tiles;
  using GroupLanes = typename Tiles::GroupLanes;

  Kernel kernel;
  Borrowed<double> image;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Pixel corner) const {
    const bb_detector& detector = kernel.tuned.scene.detector;
    const auto pixel_in = [&](int lane) {
      return Pixel{corner.panel, corner.fast + lane % Tiles::kGroupFast,
                   corner.slow + lane / Tiles::kGroupFast};
    };
    typename Tiles::Group group{detector.panels[corner.panel], {}, {}};
    bool any_wanted = false;
    each_in_turn<GroupLanes>([&](int lane) {
      const Pixel pixel = pixel_in(lane);
      group.fast[lane] = pixel.fast;
      group.slow[lane] = pixel.slow;
      any_wanted |=
          is_on_panel(detector, pixel) && !is_masked(detector, element_of(detector, pixel));
    });
    PerLane<GroupLanes> values{};
    if (any_wanted) values = kernel(group);
    each_in_turn<GroupLanes>([&](int lane) {
      if (!is_on_panel(detector, pixel_in(lane))) return;
      const std::uint64_t element = element_of(detector, pixel_in(lane));
      image(element) = is_masked(detector, element) ? 0 : kernel.finish(element, values[lane]);
    });
  }
};

class Image {
 public:
  template <class Inputs>
  Image(Context& context, const Inputs& inputs, double* elements)
      : context_(context), extent_(inputs.extent()), elements_(elements, inputs.output_count()) {}

  template <class Kernel>
  void fill_by_pixel(const Kernel& kernel) const {
    visit_groups<Kernel, Tiling<1, 1>, 0>(kernel.scene.detector,
                                          FillPixel<Kernel>{kernel, elements_});
  }

  template <unsigned kLeastBlocks = 0, class Kernel>
  void fill_by_group(const Kernel& kernel) const {
    visit_groups<Kernel, typename Kernel::Tiles, kLeastBlocks>(
        kernel.tuned.scene.detector, FillGroup<Kernel>{kernel, elements_});
  }

 private:
  template <class Kernel, class Tiles, unsigned kLeastBlocks, class Visit>
  void visit_groups(const bb_detector& detector, const Visit& visit) const {
    const std::uint32_t fast = (extent_.fast - 1) / (Tiles::kTileFast * Tiles::kGroupFast) + 1;
    const std::uint32_t slow = (extent_.slow - 1) / (Tiles::kTileSlow * Tiles::kGroupSlow) + 1;
    const std::uint64_t tiles = std::uint64_t{fast} * slow * detector.panel_count;
    launch<Kernel>(context_, teams_for<kLeastBlocks>(context_, tiles * kTeamSize),
                   VisitGroups<Tiles, Visit>{visit, fast, slow});
  }

  Context& context_;
  PanelExtent extent_;
  Borrowed<double> elements_;
};

}  // namespace braggbench::ports::kokkos
