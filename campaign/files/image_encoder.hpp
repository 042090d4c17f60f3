// What the host makes of an image's counts. Each thread needs an encoder of its own.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/images/panel_stack.hpp"

namespace braggbench {

struct ImageRecord {
  std::uint64_t total_counts = 0;
  std::uint64_t brightest_counts = 0;
  std::uint64_t checksum = 0;        // XXH3 of the counts
  std::uint64_t validated = 0;       // 1 if it was compared with the reference
  std::uint64_t chunk_checksum = 0;  // XXH3 of the compressed image, once it is in a part
};

std::uint64_t checksum_of(std::span<const std::uint8_t> bytes);

ImageRecord record_of(const std::vector<std::uint32_t>& counts);

// Does the work of HDF5's shuffle and deflate filters, which the library would do on one thread.
class ImageEncoder {
 public:
  explicit ImageEncoder(const Detector& detector) : stack_(detector) {}

  // One chunk of int32, with the panels stacked.
  void encode(std::span<const std::uint32_t> counts);
  [[nodiscard]] std::span<const std::uint8_t> chunk() const { return {chunk_.data(), size_bytes_}; }

 private:
  PanelStack stack_;
  std::vector<std::uint8_t> plane_;  // the same byte of every pixel
  std::vector<std::uint8_t> chunk_;
  std::size_t size_bytes_ = 0;
};

}  // namespace braggbench
