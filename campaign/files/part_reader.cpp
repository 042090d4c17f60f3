#include "campaign/files/part_reader.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <hdf5.h>

#include "formats/hdf5/bitshuffle_filter.hpp"
#include "formats/hdf5/hdf5_crash.hpp"
#include "formats/hdf5/hdf5_fields.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

using hdf5::checked;
using hdf5::Handle;

[[noreturn]] void refuse_part(const std::filesystem::path& path, std::string_view fault) {
  reject("{} {}; if you remove it, its images are made again", path.string(), fault);
}

struct StoredPart {
  std::vector<ImageRecord> records;
  std::optional<CampaignIdentity> identity;  // from format 2 on, like the next
  std::uint64_t first_image = 0;
};

StoredPart read_stored_part(const std::filesystem::path& path, ImageRange images) {
  const hdf5::FieldReader file(hdf5::open_file(path));
  StoredPart part{std::vector<ImageRecord>(images.size()), std::nullopt, images.first};
  const auto read = [&](const RecordColumn& column) {
    std::vector<std::uint64_t> values;
    file.list(column.name, values);
    if (values.size() != images.size()) throw hdf5::Failure();
    for (std::size_t n = 0; n < values.size(); ++n) part.records[n].*column.member = values[n];
  };
  for (const RecordColumn& column : kRecordColumns) read(column);
  if (!file.has(kPartIdentityName)) return part;

  read(kChunkChecksumColumn);
  part.identity = parse_identity(file.text(kPartIdentityName), path);
  file.field(kPartFirstImageName, part.first_image);
  std::uint64_t stored_checksum = 0;
  file.field(kPartChecksumName, stored_checksum);
  RecordsChecksum checksum;
  for (const ImageRecord& record : part.records) checksum.add(record);
  if (checksum.value() != stored_checksum) throw hdf5::Failure();
  return part;
}

class StoredImages {
 public:
  StoredImages(const std::filesystem::path& path, ImageRange images, const Detector& detector,
               Compression compression)
      : stack_(detector),
        encoder_(detector, compression),
        pixel_count_(detector.pixel_count()),
        shape_{images.size(), stack_.height(), stack_.width()},
        dataset_(H5Dopen2(hdf5::open_file(path).id(), kPartImagePath, H5P_DEFAULT)) {
    if (hdf5::shape_of(dataset_) != shape_) throw hdf5::Failure();
    hdf5::register_bitshuffle();
  }

  // Bytes that are as they were written need no decoding, which is far slower than the disk.
  std::span<const std::uint8_t> sound_chunk(std::uint64_t n, ImageRecord& record) {
    if (read_chunk(n) && checksum_of(chunk_) == record.chunk_checksum) return chunk_;
    const std::vector<std::uint32_t> counts = decode(n);
    const bool was_clipped = record.brightest_counts > INT32_MAX;
    if (!was_clipped && record_of(counts).checksum != record.checksum) throw hdf5::Failure();
    record.chunk_checksum = encoder_.encode(counts, chunk_).chunk_checksum;
    return chunk_;
  }

 private:
  bool read_chunk(std::uint64_t n) {
    const std::array<hsize_t, 3> start{n, 0, 0};
    hsize_t size_bytes = 0;
    if (H5Dget_chunk_storage_size(dataset_.id(), start.data(), &size_bytes) < 0 ||
        size_bytes == 0 || size_bytes > 8 * stack_.size() + 1024) {
      return false;
    }
    chunk_.resize(size_bytes);
    std::uint32_t skipped_filters = 0;
    return H5Dread_chunk(dataset_.id(), H5P_DEFAULT, start.data(), &skipped_filters,
                         chunk_.data()) >= 0 &&
           skipped_filters == 0;
  }

  [[nodiscard]] std::vector<std::uint32_t> decode(std::uint64_t n) const {
    std::vector<std::int32_t> stacked(stack_.size());
    checked(H5Dread(dataset_.id(), H5T_NATIVE_INT32, hdf5::dataspace({stacked.size()}).id(),
                    rows_of(shape_, n, 1).id(), H5P_DEFAULT, stacked.data()));
    std::vector<std::uint32_t> counts(pixel_count_);
    stack_.for_each_pixel([&](std::size_t element, std::size_t position, auto, auto) {
      counts[element] = std::exchange(stacked[position], 0);
    });
    if (std::ranges::any_of(stacked, [](std::int32_t padding) { return padding != 0; }))
      throw hdf5::Failure();
    return counts;
  }

  PanelStack stack_;
  ImageEncoder encoder_;
  std::uint64_t pixel_count_;
  hdf5::Shape shape_;
  Handle dataset_;
  std::vector<std::uint8_t> chunk_;
};

// Returns read(), for which any error means damage.
template <class Read>
auto read_or_refuse(const std::filesystem::path& path, Read read) {
  const hdf5::FileBeingRead reading(path);
  try {
    return read();
  } catch (const std::runtime_error&) {
    refuse_part(path, "is damaged or unreadable");
  }
}

}  // namespace

std::vector<ImageRecord> read_records(const PartStandard& standard, ImageRange images) {
  const std::filesystem::path path = standard.folder / part_name(images);
  StoredPart part = read_or_refuse(path, [&] { return read_stored_part(path, images); });
  if (!part.identity) {
    if (standard.identity.format_version > 1)
      refuse_part(path, "belongs to another campaign, of an earlier release");
  } else if (const auto difference = part.identity->difference_from(standard.identity)) {
    refuse_part(path, "belongs to another campaign, whose " + *difference);
  }
  if (part.first_image != images.first)
    refuse_part(path, fmt::format("was renamed: its first image is number {}", part.first_image));
  return std::move(part.records);
}

void read_images(const PartStandard& standard, ImageRange images, const ImageVisitor& visit) {
  const std::filesystem::path path = standard.folder / part_name(images);
  std::vector<ImageRecord> records = read_records(standard, images);
  if (standard.detector == nullptr) {
    for (const ImageRecord& record : records) visit(record, {});
    return;
  }
  StoredImages stored = read_or_refuse(
      path, [&] { return StoredImages(path, images, *standard.detector, standard.compression); });
  for (std::size_t n = 0; n < records.size(); ++n) {
    const auto chunk = read_or_refuse(path, [&] { return stored.sound_chunk(n, records[n]); });
    visit(records[n], chunk);
  }
}

}  // namespace braggbench
