#include "formats/images/frame_file.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>
#include <utility>

#include "formats/decompression.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/images/frame_source.hpp"
#include "formats/images/smv.hpp"
#include "model/frames.h"
#include "support/input_error.hpp"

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

// The pixels at the edges of a Timepix quad's chips are three times as wide. Stockholm's frames
// spread each over three, in a cross that DIALS masks by the file's header.
std::vector<std::uint32_t> timepix_cross(const SmvImage& image) {
  constexpr std::uint32_t kSide = 516;
  std::string beamline = value_of(image.header, "BEAMLINE");
  for (char& letter : beamline) letter = std::toupper(static_cast<unsigned char>(letter));
  if (beamline != "TIMEPIX_SU" || image.fast_count != kSide || image.slow_count != kSide) return {};
  const auto is_split = [](std::uint32_t line) { return line >= 255 && line < 261; };
  std::vector<std::uint32_t> elements;
  for (std::uint32_t element = 0; element < kSide * kSide; ++element) {
    if (is_split(element % kSide) || is_split(element / kSide)) elements.push_back(element);
  }
  return elements;
}

FrameSource source_of(SmvImage image) {
  FrameSource source;
  source.shape = checked_shape({1, image.slow_count, image.fast_count});
  source.masked_elements = timepix_cross(image);
  source.smv_header = image.header;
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

bool FrameFile::holds_reals() const { return source_->is_real; }

const std::vector<DetectorModule>& FrameFile::modules() const { return source_->modules; }

std::optional<std::int32_t> FrameFile::most_trusted() const { return source_->most_trusted; }

const std::string& FrameFile::cif_header() const { return source_->cif_header; }

const SmvHeader& FrameFile::smv_header() const { return source_->smv_header; }

void FrameFile::read(std::uint32_t frame, std::span<std::int32_t> pixels) const {
  if (pixels.size() != shape().pixel_count()) throw std::logic_error("no room for one frame");
  if (frame >= frame_count()) {
    reject("{} has no frame {}: it holds {}", path_.string(), frame + 1ULL, frame_count());
  }
  naming(path_, [&] { source_->read(frame, pixels); });
}

void FrameFile::mask_invalid(std::span<std::int32_t> pixels) const {
  if (pixels.size() != shape().pixel_count()) throw std::logic_error("not one frame");
  const std::int32_t masked = holds_reals() ? kMaskedReal : BB_MASKED_PIXEL;
  if (source_->is_unsigned) {
    // 2^31 has the bits of a masked pixel.
    for (std::int32_t& pixel : pixels) pixel += pixel == masked ? 1 : 0;
  }
  for (const std::int32_t mark : source_->masked_values) {
    if (mark == masked) continue;
    for (std::int32_t& pixel : pixels) pixel = pixel == mark ? masked : pixel;
  }
  if (source_->is_unsigned) {
    for (std::int32_t& pixel : pixels) pixel = pixel < 0 && pixel != masked ? INT32_MAX : pixel;
  }
  for (const std::uint32_t element : source_->masked_elements) pixels[element] = masked;
}

}  // namespace braggbench
