// Frames that are pieced together from HDF5 datasets, which may lie in other files. The library's
// own reading of a virtual dataset would need plug-ins, and gives zeros for a missing file.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "formats/hdf5/hdf5_pixels.hpp"

namespace braggbench::hdf5 {

// `count` runs of `length` frames, one every `stride`, and the same box of each frame.
struct Selection {
  std::uint64_t first = 0;
  std::uint64_t length = 1;
  std::uint64_t count = 1;
  std::uint64_t stride = 1;
  Box box;
};

struct Piece {
  Selection place;
  Address source;
  std::optional<Selection> in_source;  // or else all of it
};

// It keeps no file open. Several threads may use one at once.
class PiecedFrames {
 public:
  // A dataset, which may be virtual.
  explicit PiecedFrames(const Address& address);
  // Datasets that follow one another. A missing one is taken to be as long as the first, so that
  // the others can be read.
  explicit PiecedFrames(const std::vector<Address>& parts);

  [[nodiscard]] const Axes& size() const { return size_; }
  [[nodiscard]] PixelType type() const { return type_; }
  // What detectors write for a masked pixel of this type. Pixels between the pieces hold it too.
  [[nodiscard]] std::int32_t masked_value() const;

  void read(std::uint64_t frame, std::span<std::int32_t> pixels) const;
  // Like PixelDataset::read_stored, which also gives 0 for a frame that is not the whole of one
  // piece's. To open a file takes longer than a GPU needs for a frame, so the reader keeps its last
  // one open.
  using StoredReader = std::function<std::size_t(std::uint64_t frame, std::span<std::byte> room)>;
  [[nodiscard]] StoredReader stored_reader() const;

 private:
  // It refuses one that does not fit. Returns also what is taken from it.
  [[nodiscard]] std::pair<PixelDataset, Selection> open_source(const Piece& piece) const;
  void read_piece(const Piece& piece, std::uint64_t ordinal, std::span<std::int32_t> pixels) const;

  Axes size_;
  PixelType type_;  // of the pieces: a virtual dataset may declare another
  std::vector<Piece> pieces_;
};

}  // namespace braggbench::hdf5
