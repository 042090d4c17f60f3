// The frames of an HDF5 file, with what NeXus says of their modules, mask and saturation.
#include <algorithm>
#include <bit>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/hdf5/hdf5_crash.hpp"
#include "formats/hdf5/hdf5_pieces.hpp"
#include "formats/images/frame_source.hpp"
#include "formats/images/nexus_groups.hpp"
#include "formats/images/nexus_version.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

using hdf5::Contents;
using hdf5::PiecedFrames;

// data_000001 and so on, as an EIGER's master file links to them. They may count from 0.
std::vector<hdf5::Address> numbered_parts(const Contents& contents, const std::string& group) {
  const std::string stem = group + "/data_";
  std::vector<std::string> paths = contents.members(group);
  std::erase_if(paths, [&](const std::string& path) {
    return !path.starts_with(stem) || path.size() != stem.size() + 6 ||
           path.find_first_not_of("0123456789", stem.size()) != std::string::npos;
  });
  std::sort(paths.begin(), paths.end());
  std::vector<hdf5::Address> parts;
  parts.reserve(paths.size());
  for (const std::string& path : paths) parts.push_back(contents.address(path));
  return parts;
}

// Empty if the NXdata group names or holds none.
std::string signal_path(const Contents& contents, const GroupPaths& groups) {
  const std::string signal = contents.text_attribute(groups.data, "signal");
  if (!signal.empty() && contents.has_link(groups.data + "/" + signal))
    return groups.data + "/" + signal;
  const std::vector<std::string> members = contents.members(groups.data);
  if (groups.is_nxmx && !members.empty() &&
      contents.image_at(members.front(), 3) != Contents::Image::none) {
    return members.front();
  }
  return contents.has_link(groups.data + "/data") ? groups.data + "/data" : "";
}

std::string only_image(const Contents& contents, const GroupPaths& groups) {
  for (const Contents::Image kind : {Contents::Image::integers, Contents::Image::reals}) {
    std::vector<std::string> images = contents.all_paths();
    std::erase_if(images, [&](const std::string& path) {
      return path.find("mask") != std::string::npos || contents.image_at(path) != kind;
    });
    if (images.size() == 1) return images[0];
    if (images.size() > 1) {
      reject("it has no {}/data, and the frames could be {} or {}", groups.data, images[0],
             images[1]);
    }
  }
  reject("it has no {}/data, and no other images", groups.data);
}

PiecedFrames find_frames(const Contents& contents, const GroupPaths& groups) {
  const std::string signal = signal_path(contents, groups);
  const std::vector<hdf5::Address> parts = numbered_parts(contents, groups.data);
  // A lone part may be virtual.
  if (parts.size() > 1 && (signal.empty() || signal == parts.front().dataset))
    return PiecedFrames(parts);
  if (!signal.empty()) return PiecedFrames(contents.address(signal));
  return PiecedFrames(parts.empty() ? contents.address(only_image(contents, groups)) : parts[0]);
}

// A number out of range gives a box that lies within no frame.
DetectorModule read_module(const Contents& contents, const std::string& path) {
  const auto extent_at = [&](const char* name, std::uint64_t absent) {
    Extent extent{absent, absent, absent};
    const std::vector<double> numbers = contents.numbers(path + "/" + name);
    for (std::size_t n = 1; n <= std::min(numbers.size(), extent.size()); ++n) {
      const double number = numbers[numbers.size() - n];
      extent[extent.size() - n] = static_cast<std::uint64_t>(
          number >= 0 && number <= limits::kPixels ? number : limits::kPixels);
    }
    return extent;
  };
  return {path, {extent_at("data_origin", 0), extent_at("data_size", 1)}};
}

// Any bit masks a pixel, as in DIALS.
std::vector<std::uint32_t> masked_elements(const Contents& contents, const std::string& detector,
                                           const Extent& stored) {
  std::string name = detector + "/pixel_mask";
  if (!contents.has_link(name)) name = detector + "/detectorSpecific/pixel_mask";
  if (!contents.has_link(name) || contents.has_empty(name)) return {};
  const PiecedFrames mask(contents.address(name));
  // With three axes, the first counts panels.
  const auto [layers, layer] = mask.size();
  if (Extent{layers * layer[0], layer[1], layer[2]} != stored) {
    reject("{} has not the shape of a frame, {}", name, fmt::join(stored, " x "));
  }
  std::vector<std::int32_t> flags(volume_of(stored));
  for (std::uint64_t n = 0; n < layers; ++n)
    mask.read(n, std::span(flags).subspan(n * volume_of(layer), volume_of(layer)));
  std::vector<std::uint32_t> elements;
  for (std::uint32_t element = 0; element < flags.size(); ++element) {
    if (flags[element] != 0) elements.push_back(element);
  }
  return elements;
}

// An EIGER sums short exposures, so its images may be deeper than its readout. Only NXmx promises
// that the readout's depth is that of the images.
std::vector<double> stated_bit_depth(const Contents& contents, const GroupPaths& groups) {
  std::vector<double> of_image = contents.numbers(groups.detector + "/bit_depth_image");
  std::vector<double> of_readout = contents.numbers(groups.detector + "/bit_depth_readout");
  const bool is_eiger = contents.has_link(groups.detector + "/detectorSpecific/eiger_fw_version");
  if (!groups.is_nxmx || of_readout.empty() || (is_eiger && !of_image.empty())) return of_image;
  return of_readout;
}

// The two greatest values of a bit depth mark bad pixels. With 32 bits they may be signed or not.
std::vector<std::int32_t> bad_pixel_marks(const std::vector<double>& bit_depth,
                                          const PiecedFrames& frames) {
  std::vector<std::int32_t> marks;
  const double bits = bit_depth.empty() ? 0 : bit_depth[0];
  if (bits >= 2 && bits <= 32) {
    const std::int64_t top = std::int64_t{1} << std::min(static_cast<int>(bits), 31);
    for (const std::int64_t mark : {top - 1, top - 2}) {
      marks.push_back(frames.type().is_real ? std::bit_cast<std::int32_t>(static_cast<float>(mark))
                                            : static_cast<std::int32_t>(mark));
    }
    if (bits == 32 && frames.type().is_unsigned) marks.push_back(-2);
  }
  if (std::find(marks.begin(), marks.end(), frames.masked_value()) == marks.end())
    marks.push_back(frames.masked_value());
  return marks;
}

}  // namespace

FrameSource open_nexus_frames(const std::filesystem::path& path) {
  const auto lock = hdf5::hold_library();
  const hdf5::FileBeingRead reading(path);
  if (hdf5::Reader(path).attribute_or(kNexusVersionAttribute, 0) > kNexusFormatVersion) {
    reject("a later braggbench wrote it; this one reads up to format {}", kNexusFormatVersion);
  }
  const Contents contents(path);
  const GroupPaths groups = find_nexus_groups(contents);
  const PiecedFrames frames = find_frames(contents, groups);
  FrameSource source;
  source.shape = checked_shape(frames.size().pixels);
  if (frames.size().frame == 0) reject("it has no frames");
  limits::require(static_cast<double>(frames.size().frame), UINT32_MAX, "frames");

  source.frame_count = static_cast<std::uint32_t>(frames.size().frame);
  source.read = [frames](std::uint32_t frame, std::span<std::int32_t> pixels) {
    frames.read(frame, pixels);
  };
  source.stored_reader = [frames] { return frames.stored_reader(); };
  source.element_bytes = frames.type().bytes;
  source.is_unsigned = frames.type().is_unsigned;
  source.is_real = frames.type().is_real;
  for (const std::string& module : groups.modules)
    source.modules.push_back(read_module(contents, module));
  source.masked_values = bad_pixel_marks(stated_bit_depth(contents, groups), frames);
  source.masked_elements = masked_elements(contents, groups.detector, frames.size().pixels);
  const auto saturation = contents.numbers(groups.detector + "/saturation_value");
  if (!saturation.empty()) source.most_trusted = as_most_trusted(saturation[0]);
  return source;
}

}  // namespace braggbench
