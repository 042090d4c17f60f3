// What the host makes of an image's counts.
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
  std::uint64_t chunk_checksum = 0;  // XXH3 of the compressed image
};

std::uint64_t checksum_of(std::span<const std::uint8_t> bytes);

ImageRecord record_of(std::span<const std::uint32_t> counts);

enum class Compression { deflate, bitshuffle_lz4 };

// Does the work of HDF5's filters, which the library would do on one thread.
class ImageEncoder {
 public:
  ImageEncoder(const Detector& detector, Compression compression)
      : stack_(detector), compression_(compression) {}

  // Makes one chunk of int32, with the panels stacked. The record is that of record_of, with the
  // chunk's checksum.
  ImageRecord encode(std::span<const std::uint32_t> counts, std::vector<std::uint8_t>& chunk) const;

 private:
  ImageRecord sum_and_compress(std::span<const std::uint32_t> image,
                               std::vector<std::uint8_t>& chunk) const;

  PanelStack stack_;
  Compression compression_;
};

}  // namespace braggbench
