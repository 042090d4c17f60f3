#include "datasets/frame_file.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "datasets/cbf.hpp"
#include "datasets/decompression.hpp"
#include "datasets/hdf5.hpp"
#include "datasets/input_error.hpp"
#include "datasets/nexus_frames.hpp"
#include "datasets/smv.hpp"
#include "model/frames.h"

namespace braggbench {
namespace {

template <class Action>
auto naming(const std::filesystem::path& path, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    reject("{}: {}", path.string(), error.what());
  } catch (const hdf5::Failure&) {
    reject("{} is damaged: HDF5 cannot read it", path.string());
  }
}

FrameSource source_of(SmvImage image) {
  FrameSource source;
  source.shape = checked_shape({1, image.slow_count, image.fast_count});
  source.read = [held = std::move(image.pixels)](std::uint32_t, std::span<std::int32_t> pixels) {
    std::copy(held.begin(), held.end(), pixels.begin());
  };
  return source;
}

FrameSource open_source(const std::filesystem::path& path) {
  if (hdf5::is_hdf5_file(path)) return naming(path, [&] { return open_nexus_frames(path); });
  InputFile file{path, uncompressed(read_file(path))};
  if (file.content.empty()) reject("{} is empty", path.string());
  if (file.content.starts_with('{')) {
    SmvImage image = read_smv(file);
    return naming(path, [&] { return source_of(std::move(image)); });
  }
  if (file.content.starts_with("\x89HDF")) {
    reject("{}: HDF5 is read only from a plain file; gunzip or bunzip2 it first", path.string());
  }
  if (!is_cbf(file.content)) reject("{} is not a CBF, SMV or HDF5 file", path.string());
  return naming(path, [&] { return open_cbf(std::move(file.content)); });
}

}  // namespace

FrameFile::FrameFile(const std::filesystem::path& path)
    : path_(path), source_(std::make_shared<FrameSource>(open_source(path))) {}

FrameShape FrameFile::shape() const { return source_->shape; }

std::uint32_t FrameFile::frame_count() const { return source_->frame_count; }

std::optional<std::int32_t> FrameFile::most_trusted() const { return source_->most_trusted; }

void FrameFile::read(std::uint32_t frame, std::span<std::int32_t> pixels) const {
  if (pixels.size() != shape().pixel_count()) throw std::logic_error("no room for one frame");
  if (frame >= frame_count()) {
    reject("{} has no frame {}: it holds {}", path_.string(), frame + 1ULL, frame_count());
  }
  naming(path_, [&] { source_->read(frame, pixels); });
}

void FrameFile::mask_invalid(std::span<std::int32_t> pixels) const {
  if (pixels.size() != shape().pixel_count()) throw std::logic_error("not one frame");
  if (source_->is_unsigned) {
    const bool has_masked_value = source_->masked_value.has_value();
    const std::int32_t masked_value = source_->masked_value.value_or(0);
    for (std::int32_t& pixel : pixels) {
      const std::int32_t clipped = pixel < 0 ? INT32_MAX : pixel;
      pixel = has_masked_value && pixel == masked_value ? BB_MASKED_PIXEL : clipped;
    }
  }
  for (const std::uint32_t element : source_->masked_elements) pixels[element] = BB_MASKED_PIXEL;
}

}  // namespace braggbench
