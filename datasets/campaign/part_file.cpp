#include "datasets/campaign/part_file.hpp"

#include <charconv>

#include <hdf5.h>

#include "datasets/hdf5_crash.hpp"
#include "datasets/input_error.hpp"

namespace braggbench {
namespace {

using hdf5::checked;
using hdf5::Handle;

Handle create_images(const Handle& file, const PanelStack& stack) {
  const std::array<hsize_t, 3> none{0, stack.height(), stack.width()};
  const std::array<hsize_t, 3> one{1, stack.height(), stack.width()};
  const std::array<hsize_t, 3> most{H5S_UNLIMITED, stack.height(), stack.width()};
  const Handle options(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_obj_track_times(options.id(), false));
  checked(H5Pset_chunk(options.id(), 3, one.data()));
  checked(H5Pset_shuffle(options.id()));
  checked(H5Pset_deflate(options.id(), 1));
  const Handle space(H5Screate_simple(3, none.data(), most.data()));
  return Handle(H5Dcreate2(file.id(), kPartImagePath, H5T_STD_I32LE, space.id(), H5P_DEFAULT,
                           options.id(), H5P_DEFAULT));
}

void append_chunk(const Handle& images, std::span<const std::uint8_t> chunk) {
  const hdf5::Shape shape = hdf5::shape_of(images);
  const std::array<hsize_t, 3> start{shape[0], 0, 0};
  const std::array<hsize_t, 3> grown{shape[0] + 1, shape[1], shape[2]};
  checked(H5Dset_extent(images.id(), grown.data()));
  checked(H5Dwrite_chunk(images.id(), H5P_DEFAULT, 0, start.data(), chunk.size(), chunk.data()));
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

PartWriter::PartWriter(std::filesystem::path folder, std::uint32_t first_image,
                       const std::optional<PanelStack>& stack)
    : folder_(std::move(folder)),
      first_image_(first_image),
      file_(folder_ / fmt::format("{}{:07}", kPartPrefix, first_image)) {
  file_.write([&](const Handle& file) {
    hdf5::Node(file).set(kCampaignVersionAttribute, &kCampaignFormatVersion, {});
    if (stack) images_ = create_images(file, *stack);
  });
}

void PartWriter::add(const ImageRecord& record, std::span<const std::uint8_t> chunk) {
  if (images_) file_.write([&](const Handle&) { append_chunk(*images_, chunk); });
  records_.push_back(record);
}

void PartWriter::commit() {
  file_.write([&](const Handle& file) {
    std::vector<std::uint64_t> values(records_.size());
    for (const RecordColumn& column : kRecordColumns) {
      for (std::size_t n = 0; n < values.size(); ++n) values[n] = records_[n].*column.member;
      const hdf5::Node written = hdf5::Node(file).add(column.name, values.data(), {values.size()});
      // Closing would write it too, but could not say that this failed.
      checked(H5Fflush(file.id(), H5F_SCOPE_GLOBAL));
    }
  });
  images_.reset();
  const auto count = static_cast<std::uint32_t>(records_.size());
  file_.commit(folder_ / part_name({first_image_, first_image_ + count}));
}

std::vector<std::vector<std::uint64_t>> read_columns(const std::filesystem::path& folder,
                                                     ImageRange images) {
  const std::filesystem::path path = folder / part_name(images);
  const hdf5::CrashRefusal refusal(path);
  try {
    const Handle file = hdf5::open_file(path);
    std::vector<std::vector<std::uint64_t>> columns;
    for (const RecordColumn& column : kRecordColumns) {
      const Handle dataset(H5Dopen2(file.id(), column.name, H5P_DEFAULT));
      if (hdf5::shape_of(dataset) != hdf5::Shape{images.size()}) throw hdf5::Failure();
      checked(H5Dread(dataset.id(), H5T_NATIVE_UINT64, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                      columns.emplace_back(images.size()).data()));
    }
    return columns;
  } catch (const std::runtime_error&) {
    reject("{} is damaged or unreadable; if you remove it, its images are made again",
           path.string());
  }
}

}  // namespace braggbench
