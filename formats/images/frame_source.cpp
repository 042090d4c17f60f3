#include "formats/images/frame_source.hpp"

#include <algorithm>

#include "support/limits.hpp"

namespace braggbench {

FrameShape checked_shape(const Extent& extent) {
  const auto panels = static_cast<double>(extent[0]);
  const auto rows = static_cast<double>(extent[1]);
  const auto columns = static_cast<double>(extent[2]);
  if (panels * rows * columns == 0) reject("its frames have no pixels");
  limits::require(panels, limits::kPanels, "panels");
  limits::require(std::max(rows, columns), limits::kPixelsAlongPanel, "pixels along a panel");
  limits::require(panels * rows * columns, limits::kPixels, "pixels in a frame");
  return {static_cast<std::uint32_t>(panels), static_cast<std::uint32_t>(rows),
          static_cast<std::uint32_t>(columns)};
}

std::optional<std::int32_t> as_most_trusted(double value) {
  if (!(value >= 0)) return std::nullopt;
  return static_cast<std::int32_t>(std::min<double>(value, INT32_MAX));
}

}  // namespace braggbench
