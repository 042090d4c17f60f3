// What each format gives to FrameFile. Their errors leave it to FrameFile to name the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/images/frame_file.hpp"
#include "formats/pixel_boxes.hpp"

namespace braggbench {

struct FrameSource {
  FrameShape shape;
  std::uint32_t frame_count = 1;
  // Several threads may call it at once.
  std::function<void(std::uint32_t frame, std::span<std::int32_t> pixels)> read;
  // Of HDF5 only: PiecedFrames::stored_reader, and the size of a stored pixel.
  using StoredReader = std::function<std::size_t(std::uint64_t frame, std::span<std::byte> room)>;
  std::function<StoredReader()> stored_reader;
  std::size_t element_bytes = 0;

  bool is_unsigned = false;
  bool is_real = false;
  std::vector<DetectorModule> modules;
  std::vector<std::int32_t> masked_values;  // as `read` gives them; at most 4
  std::vector<std::uint32_t> masked_elements;
  std::optional<std::int32_t> most_trusted;
  std::string cif_header;
  SmvHeader smv_header;
};

// Refuses an empty frame, and one beyond the limits.
FrameShape checked_shape(const Extent& extent);

// The greatest trusted value, from a number in a header. Nothing, unless that is 0 or more.
std::optional<std::int32_t> as_most_trusted(double value);

bool is_cbf(std::string_view content);
FrameSource open_cbf(std::string content);

FrameSource open_nexus_frames(const std::filesystem::path& path);

}  // namespace braggbench
