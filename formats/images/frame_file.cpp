#include "formats/images/frame_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "formats/decompression.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/hdf5/lz4_chunks.hpp"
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

// Repeated until they are four. There must be one.
std::array<std::int32_t, bb_chunks::kMarks> marks_of(const FrameSource& source) {
  std::array<std::int32_t, bb_chunks::kMarks> marks{};
  for (std::size_t n = 0; n < marks.size(); ++n)
    marks.at(n) = source.masked_values[n % source.masked_values.size()];
  return marks;
}

void replace_special_values(const FrameSource& source, std::int32_t masked,
                            std::span<std::int32_t> pixels) {
  const int has_marks = source.masked_values.empty() ? 0 : 1;
  const auto marks =
      has_marks != 0 ? marks_of(source) : std::array<std::int32_t, bb_chunks::kMarks>{};
  const std::int32_t least = source.is_unsigned ? 0 : INT32_MIN;
  for (std::int32_t& pixel : pixels) {
    int matches = 0;
    for (const std::int32_t mark : marks) matches |= static_cast<int>(pixel == mark);
    pixel = (matches & has_marks) != 0 ? masked : pixel < least ? INT32_MAX : pixel;
  }
}

// 0 unless the frame has a chunk with a sound header.
std::size_t block_bytes_of(const FrameSource& source, std::uint32_t frame) {
  const std::size_t decoded_bytes = source.shape.pixel_count() * source.element_bytes;
  const std::size_t room_bytes = 2 * decoded_bytes + 64;
  const auto room = std::make_unique_for_overwrite<std::byte[]>(room_bytes);
  try {
    const std::size_t size_bytes = source.stored_reader()(frame, {room.get(), room_bytes});
    return size_bytes == 0 ? 0 : lz4_block_bytes({room.get(), size_bytes}, decoded_bytes);
  } catch (const std::runtime_error&) {
    return 0;  // `read` says what is wrong
  }
}

}  // namespace

FrameFile::FrameFile(const std::filesystem::path& path)
    : path_(path), source_(std::make_shared<FrameSource>(open_source(path))) {}

FrameShape FrameFile::shape() const { return source_->shape; }

std::uint32_t FrameFile::frame_count() const { return source_->frame_count; }

bool FrameFile::holds_reals() const { return source_->is_real; }

bool FrameFile::holds_unsigned() const { return source_->is_unsigned; }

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
  if (!source_->masked_values.empty() || source_->is_unsigned) {
    std::uint32_t least_special = 1U << 31U;
    for (const std::int32_t mark : source_->masked_values)
      least_special = std::min(least_special, static_cast<std::uint32_t>(mark));
    constexpr std::size_t kPixelsInRun = 256;
    for (std::size_t first = 0; first < pixels.size(); first += kPixelsInRun) {
      const std::span run = pixels.subspan(first, std::min(kPixelsInRun, pixels.size() - first));
      // No value is above the union of their bits, so most runs need no closer look.
      if (std::accumulate(run.begin(), run.end(), 0U, std::bit_or<std::uint32_t>()) >=
          least_special)
        replace_special_values(*source_, masked, run);
    }
  }
  for (const std::uint32_t element : source_->masked_elements) pixels[element] = masked;
}

std::optional<FrameChunks> FrameFile::chunks(std::uint32_t sample) const {
  if (!source_->stored_reader) return {};
  const std::size_t block_bytes = block_bytes_of(*source_, sample);
  if (block_bytes == 0 || block_bytes > bb_chunks::kMostBlockBytes ||
      block_bytes % (8 * source_->element_bytes) != 0) {
    return {};
  }
  bb_chunks format{};
  format.element_bytes = static_cast<std::uint32_t>(source_->element_bytes);
  format.block_bytes = static_cast<std::uint32_t>(block_bytes);
  format.is_unsigned = source_->is_unsigned;
  std::ranges::copy(marks_of(*source_), format.marks);
  auto mask = std::make_shared<std::vector<std::uint64_t>>((shape().pixel_count() + 63) / 64);
  for (const std::uint32_t element : source_->masked_elements)
    (*mask)[element / 64] |= std::uint64_t{1} << element % 64;
  return {{format, mask,
           [read = source_->stored_reader()](std::uint32_t frame, std::span<std::uint8_t> room) {
             return read(frame, std::as_writable_bytes(room));
           }}};
}

}  // namespace braggbench
