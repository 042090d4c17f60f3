// Files of detector frames, recognised by their content. docs/frames.md lists the formats.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/images/smv.hpp"
#include "formats/pixel_boxes.hpp"
#include "model/frames.hpp"

namespace braggbench {

// As stored: a CSPAD is 64 x 185 x 194, and a PILATUS one panel.
struct FrameShape {
  std::uint32_t panels = 1;
  std::uint32_t slow_count = 0;
  std::uint32_t fast_count = 0;

  [[nodiscard]] std::uint64_t pixel_count() const {
    return std::uint64_t{panels} * slow_count * fast_count;
  }
  bool operator==(const FrameShape&) const = default;
};

// An NXdetector_module: where a panel lies in the stored frame, if the file is right.
struct DetectorModule {
  std::string path;
  Box box;
};

// The bits of a float that is not a number.
inline constexpr std::int32_t kMaskedReal = 0x7fc00000;

struct FrameSource;

// Every error is an InputError that names the file. Several threads may use one object at once.
// A file of one frame is held in memory, so open those of a sweep one at a time, as they are
// needed.
class FrameFile {
 public:
  explicit FrameFile(const std::filesystem::path& path);

  [[nodiscard]] FrameShape shape() const;
  [[nodiscard]] std::uint32_t frame_count() const;
  // If so, each pixel has the bits of a float. Doubles are rounded to that.
  [[nodiscard]] bool holds_reals() const;
  [[nodiscard]] bool holds_unsigned() const;
  // In the order in which DIALS meets them.
  [[nodiscard]] const std::vector<DetectorModule>& modules() const;

  // The values as stored; unsigned ones keep their 32 bits. `pixels` has shape().pixel_count().
  void read(std::uint32_t frame, std::span<std::int32_t> pixels) const;

  // Prepares what `read` gave. A pixel that the file masks or marks as bad becomes BB_MASKED_PIXEL,
  // or kMaskedReal; any other integer above INT32_MAX, INT32_MAX.
  void mask_invalid(std::span<std::int32_t> pixels) const;

  // For a GPU to do the work of `read` and `mask_invalid`. Nothing unless the file has such a chunk
  // for the frame `sample`.
  [[nodiscard]] std::optional<FrameChunks> chunks(std::uint32_t sample) const;

  // The greatest value that is no overload, if the file says: Count_cutoff - 1, saturation_value.
  [[nodiscard]] std::optional<std::int32_t> most_trusted() const;

  // A CBF file's text without its arrays, and an SMV file's header. Each is empty for other
  // formats.
  [[nodiscard]] const std::string& cif_header() const;
  [[nodiscard]] const SmvHeader& smv_header() const;

 private:
  std::filesystem::path path_;
  std::shared_ptr<const FrameSource> source_;
};

}  // namespace braggbench
