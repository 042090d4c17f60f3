// An HDF5 dataset of pixels, read a frame at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "formats/hdf5/hdf5.hpp"
#include "formats/hdf5/lz4_chunks.hpp"
#include "formats/pixel_boxes.hpp"

namespace braggbench::hdf5 {

struct Address {
  std::filesystem::path file;
  std::string dataset;
};

// A dataset's axes are (row, column), (frame, row, column) or (frame, panel, row, column).
struct Axes {
  std::uint64_t frame = 0;
  Extent pixels{};

  // From one number for each axis of a dataset. `absent` stands for the axes that it lacks.
  template <class Numbers>
  static Axes from(const Numbers& numbers, std::uint64_t absent) {
    const std::size_t rank = numbers.size();
    return {rank > 2 ? numbers[0] : absent,
            {rank > 3 ? numbers[1] : absent, numbers[rank - 2], numbers[rank - 1]}};
  }
};

struct PixelType {
  std::size_t bytes = 0;
  bool is_unsigned = false;
  bool is_real = false;

  bool operator==(const PixelType&) const = default;
};

// It holds the library only to find a chunk, so that several threads can read and decode LZ4 at
// once.
class PixelDataset {
 public:
  explicit PixelDataset(const Address& address);

  [[nodiscard]] const Handle& handle() const { return dataset_; }
  [[nodiscard]] const Address& address() const { return address_; }  // behind any link
  [[nodiscard]] std::string name() const;
  [[nodiscard]] const Axes& size() const { return size_; }
  [[nodiscard]] PixelType type() const { return type_; }
  [[nodiscard]] bool is_virtual() const { return is_virtual_; }

  // Not of a virtual dataset. Unsigned values keep 32 bits, wider ones are clipped, and reals
  // become the bits of a float.
  void read(std::uint64_t frame, std::span<std::int32_t> pixels) const;
  // As it is stored, if the frame is one chunk of bitshuffle and LZ4, of little-endian integers of
  // up to 32 bits. Returns its size, or 0 if it is not or the room is too small.
  [[nodiscard]] std::size_t read_stored(std::uint64_t frame, std::span<std::byte> room) const;

 private:
  void inspect_storage();
  [[nodiscard]] std::uint64_t stored_bytes(const Axes& chunk_start) const;
  [[nodiscard]] Shape first_element(const Axes& chunk_start) const;
  void read_through_library(std::uint64_t frame, std::span<std::int32_t> pixels) const;
  void read_lz4(std::uint64_t frame, std::span<std::int32_t> pixels) const;
  void read_lz4_chunk(const Axes& start, std::span<std::int32_t> values) const;

  Handle dataset_;
  Handle stored_type_;
  Address address_;
  std::size_t rank_ = 0;
  Axes size_;
  PixelType type_;
  bool is_virtual_ = false;
  bool is_little_endian_ = true;
  std::uint64_t file_bytes_ = 0;
  std::optional<Axes> chunk_;
  std::optional<Lz4Filter> lz4_filter_;
};

}  // namespace braggbench::hdf5
