#include "formats/hdf5/hdf5_pixels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <hdf5.h>

#include "formats/hdf5/deferred_chunks.hpp"
#include "formats/hdf5/hdf5_links.hpp"
#include "support/input_error.hpp"

namespace braggbench::hdf5 {
namespace {

// Deflate cannot shrink anything by more, nor can LZ4.
constexpr double kBestCompression = 1032;

Handle open_dataset(const Address& address) {
  const auto lock = hold_library();
  const Handle file = open_file(address.file);
  const hid_t dataset = H5Dopen2(file.id(), address.dataset.c_str(), H5P_DEFAULT);
  if (dataset >= 0) return Handle(dataset);
  const std::string linked = linked_file(file, address.dataset);
  if (linked.empty()) {
    reject("{} of {} is missing, damaged, or too new for this HDF5 library", address.dataset,
           address.file.string());
  }
  reject("{} links to {}, which is missing, cut short or damaged", address.dataset, linked);
}

Handle stored_type_of(const Handle& dataset) {
  const auto lock = hold_library();
  const Handle type(H5Dget_type(dataset.id()));
  // h5py writes booleans as an enumeration.
  return H5Tget_class(type.id()) == H5T_ENUM ? Handle(H5Tget_super(type.id())) : type;
}

std::vector<hsize_t> for_rank(std::size_t rank, const Axes& axes) {
  std::vector<hsize_t> numbers{axes.frame, axes.pixels[0], axes.pixels[1], axes.pixels[2]};
  if (rank < 4) numbers.erase(numbers.begin() + 1);
  if (rank < 3) numbers.erase(numbers.begin());
  return numbers;
}

hid_t memory_type(PixelType type) {
  if (type.is_real) return H5T_NATIVE_FLOAT;
  return type.is_unsigned ? H5T_NATIVE_UINT32 : H5T_NATIVE_INT32;
}

// Refuses a filter that neither we nor the library can undo.
std::optional<Lz4Filter> lz4_filter_of(const Handle& creation, const std::string& name) {
  const int count = checked(H5Pget_nfilters(creation.id()));
  for (int n = 0; n < count; ++n) {
    std::array<unsigned, 8> settings{};
    std::size_t setting_count = settings.size();
    const H5Z_filter_t filter = checked(H5Pget_filter2(creation.id(), n, nullptr, &setting_count,
                                                       settings.data(), 0, nullptr, nullptr));
    constexpr unsigned kThenLz4 = 2;  // bitshuffle's fifth setting
    const auto ours = static_cast<Lz4Filter>(filter);
    if (count == 1 &&
        (ours == Lz4Filter::plain || (ours == Lz4Filter::bitshuffle && settings[4] == kThenLz4))) {
      return ours;
    }
    if (H5Zfilter_avail(filter) <= 0) {
      reject(
          "{} needs a plug-in for HDF5 filter {}; deflate, and LZ4 alone or in bitshuffle, "
          "are built in",
          name, filter);
    }
  }
  return std::nullopt;
}

}  // namespace

PixelDataset::PixelDataset(const Address& address)
    : dataset_(open_dataset(address)), stored_type_(stored_type_of(dataset_)), address_(address) {
  const auto lock = hold_library();
  require_confined_storage(dataset_, /*is_read_by_library=*/false);
  std::string file(checked(H5Fget_name(dataset_.id(), nullptr, 0)), '\0');
  checked(H5Fget_name(dataset_.id(), file.data(), file.size() + 1));
  if (file != address.file) {
    std::string path(checked(H5Iget_name(dataset_.id(), nullptr, 0)), '\0');
    checked(H5Iget_name(dataset_.id(), path.data(), path.size() + 1));
    address_ = {file, path};
  }

  const H5T_class_t kind = H5Tget_class(stored_type_.id());
  type_ = {H5Tget_size(stored_type_.id()),
           kind == H5T_INTEGER && H5Tget_sign(stored_type_.id()) == H5T_SGN_NONE,
           kind == H5T_FLOAT};
  is_little_endian_ = H5Tget_order(stored_type_.id()) == H5T_ORDER_LE;
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) || !std::has_single_bit(type_.bytes) ||
      type_.bytes > 8) {
    reject("{} holds neither integers nor reals of up to 64 bits", name());
  }
  const Shape shape = shape_of(dataset_);
  rank_ = shape.size();
  if (rank_ < 2 || rank_ > 4) reject("{} has {} axes, and frames have 2 to 4", name(), rank_);
  size_ = Axes::from(shape, 1);
  inspect_storage();
}

std::string PixelDataset::name() const {
  return fmt::format("{} of {}", address_.dataset, address_.file.filename().string());
}

void PixelDataset::inspect_storage() {
  const Handle creation(H5Dget_create_plist(dataset_.id()));
  const H5D_layout_t layout = checked(H5Pget_layout(creation.id()));
  is_virtual_ = layout == H5D_VIRTUAL;
  if (is_virtual_) return;

  hsize_t file_bytes = 0;
  checked(H5Fget_filesize(Handle(H5Iget_file_id(dataset_.id())).id(), &file_bytes));
  file_bytes_ = file_bytes;
  const auto require_room_for = [&](const Axes& axes) {
    auto bytes = static_cast<double>(type_.bytes) * static_cast<double>(axes.frame);
    for (const std::uint64_t count : axes.pixels) bytes *= static_cast<double>(count);
    if (bytes > kBestCompression * static_cast<double>(file_bytes_)) {
      reject("{} claims {} x {} x {} pixels, more than {} bytes can hold", name(), axes.pixels[0],
             axes.pixels[1], axes.pixels[2], file_bytes_);
    }
  };
  require_room_for({1, size_.pixels});
  if (layout != H5D_CHUNKED) return;
  std::vector<hsize_t> chunk(rank_);
  checked(H5Pget_chunk(creation.id(), static_cast<int>(rank_), chunk.data()));
  if (std::count(chunk.begin(), chunk.end(), 0) > 0) throw Failure();
  chunk_ = Axes::from(chunk, 1);
  lz4_filter_ = lz4_filter_of(creation, name());
  if (lz4_filter_) require_room_for(*chunk_);
}

void PixelDataset::read(std::uint64_t frame, std::span<std::int32_t> pixels) const {
  if (frame >= size_.frame) reject("{} has no frame {}", name(), frame + 1);
  if (lz4_filter_) {
    read_lz4(frame, pixels);
  } else {
    read_through_library(frame, pixels);
  }
}

std::size_t PixelDataset::read_stored(std::uint64_t frame, std::span<std::byte> room) const {
  if (frame >= size_.frame || lz4_filter_ != Lz4Filter::bitshuffle || chunk_->frame != 1 ||
      chunk_->pixels != size_.pixels || !is_little_endian_ || type_.is_real || type_.bytes > 4) {
    return 0;
  }
  auto lock = hold_library();
  const std::size_t size_bytes = stored_bytes({frame, {}});
  if (size_bytes > room.size()) return 0;
  const std::uint32_t skipped_filters =
      read_chunk(dataset_, first_element({frame, {}}), room.first(size_bytes), std::move(lock));
  return skipped_filters == 0 ? size_bytes : 0;
}

Shape PixelDataset::first_element(const Axes& chunk_start) const {
  const std::vector<hsize_t> numbers = for_rank(rank_, chunk_start);
  return {numbers.begin(), numbers.end()};
}

// The library would give zeros for a chunk that a detector dropped.
std::uint64_t PixelDataset::stored_bytes(const Axes& chunk_start) const {
  hsize_t bytes = 0;
  if (H5Dget_chunk_storage_size(dataset_.id(), for_rank(rank_, chunk_start).data(), &bytes) < 0 ||
      bytes == 0 || bytes > file_bytes_) {
    reject("frame {} of {} was never written, or is damaged", chunk_start.frame + 1, name());
  }
  return bytes;
}

void PixelDataset::read_through_library(std::uint64_t frame, std::span<std::int32_t> pixels) const {
  const auto lock = hold_library();
  if (chunk_) static_cast<void>(stored_bytes({frame - frame % chunk_->frame, {}}));
  const std::vector<hsize_t> counts = for_rank(rank_, {1, size_.pixels});
  const Handle in_memory(H5Screate_simple(static_cast<int>(rank_), counts.data(), nullptr));
  const Handle in_file(H5Dget_space(dataset_.id()));
  checked(H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, for_rank(rank_, {frame, {}}).data(),
                              nullptr, counts.data(), nullptr));
  if (H5Dread(dataset_.id(), memory_type(type_), in_memory.id(), in_file.id(), H5P_DEFAULT,
              pixels.data()) < 0) {
    reject("frame {} of {} is corrupt: HDF5 cannot read it", frame + 1, name());
  }
}

void PixelDataset::read_lz4(std::uint64_t frame, std::span<std::int32_t> pixels) const {
  const Extent& whole = size_.pixels;
  const Extent& step = chunk_->pixels;
  if (chunk_->frame == 1 && step == whole) return read_lz4_chunk({frame, {}}, pixels);

  std::vector<std::int32_t> values(chunk_->frame * volume_of(step));
  const std::uint64_t within = frame % chunk_->frame;
  for (std::uint64_t panel = 0; panel < whole[0]; panel += step[0]) {
    for (std::uint64_t y = 0; y < whole[1]; y += step[1]) {
      for (std::uint64_t x = 0; x < whole[2]; x += step[2]) {
        read_lz4_chunk({frame - within, {panel, y, x}}, values);
        copy_box({values.data() + within * volume_of(step), step},
                 {std::min(step[0], whole[0] - panel), std::min(step[1], whole[1] - y),
                  std::min(step[2], whole[2] - x)},
                 {pixels.data(), whole, {panel, y, x}});
      }
    }
  }
}

void PixelDataset::read_lz4_chunk(const Axes& start, std::span<std::int32_t> values) const {
  auto lock = hold_library();
  const std::size_t size_bytes = stored_bytes(start);
  const auto bytes = std::make_unique_for_overwrite<std::byte[]>(size_bytes);
  const std::span chunk(bytes.get(), size_bytes);
  const std::uint32_t skipped_filters =
      read_chunk(dataset_, first_element(start), chunk, std::move(lock));

  const auto naming_frame = [&](const auto& decode) {
    try {
      decode();
    } catch (const InputError& error) {
      reject("frame {} of {} is corrupt: {}", start.frame + 1, name(), error.what());
    }
  };
  const auto decode_into = [&](std::span<std::byte> elements) {
    naming_frame([&] {
      if (skipped_filters == 0) return decode_lz4_chunk(*lz4_filter_, chunk, type_.bytes, elements);
      if (chunk.size() != elements.size()) reject("an uncompressed chunk has the wrong size");
      std::copy(chunk.begin(), chunk.end(), elements.begin());
    });
  };
  // Detectors write one of the first two.
  if (is_little_endian_ && type_.bytes == 4) {
    decode_into(std::as_writable_bytes(values));
  } else if (is_little_endian_ && type_ == PixelType{2, true} && skipped_filters == 0) {
    naming_frame([&] { decode_and_widen_lz4_chunk(*lz4_filter_, chunk, values); });
  } else {
    std::vector<std::byte> elements(values.size() * std::max(type_.bytes, sizeof values[0]));
    decode_into(std::span(elements).first(values.size() * type_.bytes));
    lock = hold_library();
    checked(H5Tconvert(stored_type_.id(), memory_type(type_), values.size(), elements.data(),
                       nullptr, H5P_DEFAULT));
    std::memcpy(values.data(), elements.data(), values.size_bytes());
  }
}

}  // namespace braggbench::hdf5
