// The images that an imageset of a DIALS experiment list names.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "datasets/json_node.hpp"

namespace braggbench::expt {

struct Image {
  std::filesystem::path file;
  std::uint32_t frame = 0;  // within it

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
