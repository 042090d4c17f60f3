// The images that an imageset of a DIALS experiment list names.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "formats/text/json_node.hpp"

namespace braggbench::expt {

// Pickles with a value for each pixel. A path is empty if the imageset names no such file.
struct PixelFiles {
  std::filesystem::path mask;
  std::filesystem::path gain;
  std::filesystem::path pedestal;

  [[nodiscard]] std::set<std::filesystem::path> paths() const;
  bool operator==(const PixelFiles&) const = default;
};

struct Image {
  std::filesystem::path file;
  std::uint32_t frame = 0;  // within it
  PixelFiles pixel_files = {};

  bool operator==(const Image&) const = default;
};

// The numbers of a scan's images.
struct ImageRange {
  std::int64_t first = 1;
  std::int64_t count = 1;
};

// Names are relative to `folder`. Without a scan the imageset must hold one image.
std::vector<Image> read_images(const JsonNode& imageset, std::optional<ImageRange> scanned,
                               const std::filesystem::path& folder);

}  // namespace braggbench::expt
