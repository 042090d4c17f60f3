#include "formats/hdf5/hdf5_pieces.hpp"

#include <algorithm>
#include <functional>

#include <hdf5.h>

#include "formats/hdf5/hdf5_crash.hpp"
#include "formats/hdf5/hdf5_links.hpp"
#include "formats/images/frame_file.hpp"
#include "model/frames.h"
#include "support/input_error.hpp"

namespace braggbench::hdf5 {
namespace {

Selection all_of(const Axes& size, std::uint64_t first_frame = 0) {
  return {first_frame, size.frame, 1, 1, {{}, size.pixels}};
}

// How many selected frames come before this one, if it is selected.
std::optional<std::uint64_t> ordinal_in(const Selection& selection, std::uint64_t frame) {
  if (frame < selection.first) return std::nullopt;
  const std::uint64_t run = selection.count == 1 ? 0 : (frame - selection.first) / selection.stride;
  const std::uint64_t within = frame - selection.first - run * selection.stride;
  if (run >= selection.count || within >= selection.length) return std::nullopt;
  return run * selection.length + within;
}

std::uint64_t frame_at(const Selection& selection, std::uint64_t ordinal) {
  if (selection.count == 1) return selection.first + ordinal;
  return selection.first + ordinal / selection.length * selection.stride +
         ordinal % selection.length;
}

// Nothing if all is selected.
std::optional<Selection> selection_of(const Handle& space, const PixelDataset& dataset) {
  if (H5Sget_select_type(space.id()) == H5S_SEL_ALL) return std::nullopt;
  const auto refuse = [&] {
    reject("{} is virtual, but not made of rectangles of evenly spaced frames", dataset.name());
  };
  const int rank = H5Sget_simple_extent_ndims(space.id());
  if (rank < 2 || rank > 4 || H5Sis_regular_hyperslab(space.id()) <= 0) refuse();
  std::vector<hsize_t> starts(rank), strides(rank), counts(rank), blocks(rank);
  checked(H5Sget_regular_hyperslab(space.id(), starts.data(), strides.data(), counts.data(),
                                   blocks.data()));
  const Axes start = Axes::from(starts, 0);
  const Axes stride = Axes::from(strides, 1);
  const Axes count = Axes::from(counts, 1);
  const Axes block = Axes::from(blocks, 1);
  if (stride.frame == 0 || block.frame == 0) refuse();
  Selection selection{start.frame, block.frame, count.frame, stride.frame, {start.pixels, {}}};
  for (std::size_t axis = 0; axis < start.pixels.size(); ++axis) {
    if (count.pixels[axis] > 1 && stride.pixels[axis] != block.pixels[axis]) refuse();
    selection.box.size[axis] = count.pixels[axis] * block.pixels[axis];
  }
  return selection;
}

std::vector<Piece> virtual_pieces(const PixelDataset& dataset) {
  const auto lock = hold_library();
  const Handle creation(H5Dget_create_plist(dataset.handle().id()));
  std::size_t count = 0;
  checked(H5Pget_virtual_count(creation.id(), &count));
  std::vector<Piece> pieces;
  for (std::size_t n = 0; n < count; ++n) {
    std::string source(checked(H5Pget_virtual_dsetname(creation.id(), n, nullptr, 0)), '\0');
    checked(H5Pget_virtual_dsetname(creation.id(), n, source.data(), source.size() + 1));
    pieces.push_back(
        {selection_of(Handle(H5Pget_virtual_vspace(creation.id(), n)), dataset)
             .value_or(all_of(dataset.size())),
         {file_meant(dataset.address().file, virtual_source_file(creation, n)), source},
         selection_of(Handle(H5Pget_virtual_srcspace(creation.id(), n)), dataset)});
    if (!pieces.back().place.box.lies_within(dataset.size().pixels)) throw Failure();
  }
  if (pieces.empty()) reject("{} is virtual, and has no sources", dataset.name());
  return pieces;
}

// What is wrong with a piece is said when one of its frames is read.
std::optional<PixelDataset> opened_if_possible(const Address& address) {
  const FileBeingRead reading(address.file);
  try {
    return PixelDataset(address);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

template <class Items, class AddressOf>
PixelDataset first_that_opens(const Items& items, AddressOf address_of) {
  for (const auto& item : items) {
    if (const auto dataset = opened_if_possible(std::invoke(address_of, item))) return *dataset;
  }
  return PixelDataset(std::invoke(address_of, items.front()));
}

}  // namespace

PiecedFrames::PiecedFrames(const Address& address) {
  const PixelDataset dataset(address);
  size_ = dataset.size();
  if (dataset.is_virtual()) {
    pieces_ = virtual_pieces(dataset);
  } else {
    pieces_.push_back({all_of(size_), address, {}});
  }
  type_ = first_that_opens(pieces_, &Piece::source).type();
}

PiecedFrames::PiecedFrames(const std::vector<Address>& parts) {
  const PixelDataset first = first_that_opens(parts, std::identity());
  const auto opens = [](const Address& part) { return opened_if_possible(part).has_value(); };
  // The last may be shorter than the others.
  if (parts.size() > 1 && std::none_of(parts.begin(), parts.end() - 1, opens))
    reject("only the last of its data files can be read, so its frames cannot be numbered");
  size_ = {0, first.size().pixels};
  type_ = first.type();
  for (const Address& part : parts) {
    const std::uint64_t length = opened_if_possible(part).value_or(first).size().frame;
    pieces_.push_back({all_of({length, size_.pixels}, size_.frame), part, {}});
    size_.frame += length;
  }
}

std::int32_t PiecedFrames::masked_value() const {
  if (type_.is_real) return kMaskedReal;
  if (!type_.is_unsigned) return BB_MASKED_PIXEL;
  return type_.bytes < 4 ? (1 << (8 * type_.bytes)) - 1 : -1;
}

void PiecedFrames::read(std::uint64_t frame, std::span<std::int32_t> pixels) const {
  bool is_first = true;
  for (const Piece& piece : pieces_) {
    const std::optional<std::uint64_t> ordinal = ordinal_in(piece.place, frame);
    if (!ordinal) continue;
    if (is_first && piece.place.box.size != size_.pixels) {
      std::fill(pixels.begin(), pixels.end(), masked_value());
    }
    is_first = false;
    read_piece(piece, *ordinal, pixels);
  }
  if (is_first) reject("frame {} of its virtual dataset has no source", frame + 1);
}

PiecedFrames::StoredReader PiecedFrames::stored_reader() const {
  using Source = std::pair<PixelDataset, Selection>;
  struct Kept {
    const PiecedFrames frames;
    const Piece* piece = nullptr;
    std::shared_ptr<const Source> source{};
  };
  return [kept = std::make_shared<Kept>(Kept{*this})](std::uint64_t frame,
                                                      std::span<std::byte> room) -> std::size_t {
    const PiecedFrames& frames = kept->frames;
    const auto has_frame = [&](const Piece& piece) {
      return ordinal_in(piece.place, frame).has_value();
    };
    if (std::ranges::count_if(frames.pieces_, has_frame) != 1) return 0;
    const Piece& piece = *std::ranges::find_if(frames.pieces_, has_frame);
    const FileBeingRead reading(piece.source.file);
    auto lock = hold_library();
    if (kept->piece != &piece) {
      kept->source = std::make_shared<Source>(frames.open_source(piece));
      kept->piece = &piece;
    }
    const std::shared_ptr<const Source> source = kept->source;
    lock.unlock();
    const auto& [dataset, taken] = *source;
    if (dataset.size().pixels != frames.size_.pixels || taken.box.size != frames.size_.pixels)
      return 0;
    return dataset.read_stored(frame_at(taken, ordinal_in(piece.place, frame).value()), room);
  };
}

std::pair<PixelDataset, Selection> PiecedFrames::open_source(const Piece& piece) const {
  const PixelDataset source(piece.source);
  if (source.is_virtual()) reject("{} is virtual, and a source must not be", source.name());
  const Selection taken = piece.in_source.value_or(all_of(source.size()));
  if (source.type() != type_ || taken.box.size != piece.place.box.size ||
      !taken.box.lies_within(source.size().pixels)) {
    reject("{} does not fit the other frames in its size or type", source.name());
  }
  return {source, taken};
}

void PiecedFrames::read_piece(const Piece& piece, std::uint64_t ordinal,
                              std::span<std::int32_t> pixels) const {
  const FileBeingRead reading(piece.source.file);
  const auto [source, taken] = open_source(piece);
  const Extent& extent = source.size().pixels;
  if (extent == size_.pixels && extent == taken.box.size) {
    return source.read(frame_at(taken, ordinal), pixels);
  }
  std::vector<std::int32_t> whole(volume_of(extent));
  source.read(frame_at(taken, ordinal), whole);
  copy_box({whole.data(), extent, taken.box.start}, taken.box.size,
           {pixels.data(), size_.pixels, piece.place.box.start});
}

}  // namespace braggbench::hdf5
