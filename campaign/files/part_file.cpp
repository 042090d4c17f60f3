#include "campaign/files/part_file.hpp"

#include <charconv>

#include <hdf5.h>

#include "formats/hdf5/bitshuffle_filter.hpp"
#include "formats/hdf5/deferred_chunks.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

using hdf5::checked;
using hdf5::Handle;

Handle create_images(const Handle& file, const PanelStack& stack, Compression compression) {
  const std::array<hsize_t, 3> none{0, stack.height(), stack.width()};
  const std::array<hsize_t, 3> one{1, stack.height(), stack.width()};
  const std::array<hsize_t, 3> most{H5S_UNLIMITED, stack.height(), stack.width()};
  const Handle options(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_obj_track_times(options.id(), false));
  checked(H5Pset_chunk(options.id(), 3, one.data()));
  if (compression == Compression::deflate) {
    checked(H5Pset_shuffle(options.id()));
    checked(H5Pset_deflate(options.id(), 1));
  } else {
    hdf5::set_bitshuffle(options);
  }
  const Handle space(H5Screate_simple(3, none.data(), most.data()));
  return Handle(H5Dcreate2(file.id(), kPartImagePath, H5T_STD_I32LE, space.id(), H5P_DEFAULT,
                           options.id(), H5P_DEFAULT));
}

hdf5::ReservedChunk append_chunk(const Handle& file, const Handle& images,
                                 std::span<const std::uint8_t> chunk) {
  const hdf5::Shape shape = hdf5::shape_of(images);
  const std::array<hsize_t, 3> grown{shape[0] + 1, shape[1], shape[2]};
  checked(H5Dset_extent(images.id(), grown.data()));
  return hdf5::reserve_chunk(file, images, {shape[0], 0, 0}, chunk);
}

}  // namespace

std::string part_name(ImageRange images) {
  return fmt::format("{}{:07}-{:07}.h5", kPartPrefix, images.first, images.end - 1);
}

std::optional<ImageRange> images_named_by(const std::string& file_name) {
  if (!file_name.starts_with(kPartPrefix)) return std::nullopt;
  const char* end = file_name.data() + file_name.size();
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  const char* dash = std::from_chars(file_name.data() + kPartPrefix.size(), end, first).ptr;
  if (dash != end) std::from_chars(dash + 1, end, last);
  const ImageRange images{first, last + 1};
  return images.first < images.end && part_name(images) == file_name ? std::optional(images)
                                                                     : std::nullopt;
}

void RecordsChecksum::add(const ImageRecord& record) {
  const std::array words{value_,          record.total_counts, record.brightest_counts,
                         record.checksum, record.validated,    record.chunk_checksum};
  value_ = checksum_of({reinterpret_cast<const std::uint8_t*>(words.data()), sizeof words});
}

PartWriter::PartWriter(const PartStandard& standard, std::uint32_t first_image)
    : folder_(standard.folder),
      first_image_(first_image),
      file_(folder_ / fmt::format("{}{:07}", kPartPrefix, first_image)) {
  file_.write([&](const Handle& file) {
    const hdf5::Node root(file);
    root.set(kCampaignVersionAttribute, &kCampaignFormatVersion, {});
    root.add_fixed_text(kPartIdentityName, CampaignIdentity{standard.identity.values}.json());
    const hdf5::Node written = root.add(kPartFirstImageName, &first_image_, {});
    checked(H5Fflush(file.id(), H5F_SCOPE_GLOBAL));
    if (standard.detector != nullptr)
      images_ = create_images(file, PanelStack(*standard.detector), standard.compression);
  });
}

void PartWriter::add(const ImageRecord& record, std::vector<std::uint8_t>& chunk) {
  records_.push_back(record);
  if (!images_) return;
  finish_writing();
  chunk_.swap(chunk);
  file_.write([&](const Handle& file) {
    writing_ = std::async(std::launch::async, [this, place = append_chunk(file, *images_, chunk_)] {
      return place.fill(chunk_);
    });
  });
}

void PartWriter::finish_writing() {
  const int error = writing_.valid() ? writing_.get() : 0;
  if (error == 0) return;
  errno = error;
  file_.reject_writing();
}

void PartWriter::commit() {
  finish_writing();
  file_.write([&](const Handle& file) {
    const auto write = [&](const char* name, const std::uint64_t* values,
                           const hdf5::Shape& shape) {
      const hdf5::Node written = hdf5::Node(file).add(name, values, shape);
      // Closing would write it too, but could not say that this failed.
      checked(H5Fflush(file.id(), H5F_SCOPE_GLOBAL));
    };
    std::vector<std::uint64_t> values(records_.size());
    const auto write_column = [&](const RecordColumn& column) {
      for (std::size_t n = 0; n < values.size(); ++n) values[n] = records_[n].*column.member;
      write(column.name, values.data(), {values.size()});
    };
    for (const RecordColumn& column : kRecordColumns) write_column(column);
    write_column(kChunkChecksumColumn);
    RecordsChecksum checksum;
    for (const ImageRecord& record : records_) checksum.add(record);
    const std::uint64_t value = checksum.value();
    write(kPartChecksumName, &value, {});
  });
  images_.reset();
  const auto count = static_cast<std::uint32_t>(records_.size());
  file_.commit(folder_ / part_name({first_image_, first_image_ + count}));
}

}  // namespace braggbench
