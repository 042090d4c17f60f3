// Boxes within arrays of pixels: the chunks, modules and sections that files cut a frame into.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace braggbench {

using Extent = std::array<std::uint64_t, 3>;  // panels, rows, columns

inline std::uint64_t volume_of(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

struct Box {
  Extent start{};
  Extent size{};

  [[nodiscard]] bool lies_within(const Extent& extent) const {
    for (std::size_t axis = 0; axis < extent.size(); ++axis) {
      if (start[axis] > extent[axis] || size[axis] > extent[axis] - start[axis]) return false;
    }
    return true;
  }
};

// A place in an array of some extent.
template <class Pixel>
struct Corner {
  Pixel* pixels;
  Extent extent;
  Extent start{};

  [[nodiscard]] Pixel* row(std::uint64_t panel, std::uint64_t y) const {
    return pixels + ((start[0] + panel) * extent[1] + start[1] + y) * extent[2] + start[2];
  }
};

inline void copy_box(const Corner<const std::int32_t>& from, const Extent& size,
                     const Corner<std::int32_t>& to) {
  for (std::uint64_t panel = 0; panel < size[0]; ++panel) {
    for (std::uint64_t y = 0; y < size[1]; ++y) {
      std::copy_n(from.row(panel, y), size[2], to.row(panel, y));
    }
  }
}

}  // namespace braggbench
