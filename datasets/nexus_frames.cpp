#include "datasets/nexus_frames.hpp"

#include <algorithm>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5.h>

#include "datasets/hdf5_crash.hpp"
#include "datasets/hdf5_pieces.hpp"
#include "datasets/limits.hpp"
#include "datasets/nexus.hpp"

namespace braggbench {
namespace {

using hdf5::Handle;
using hdf5::PiecedFrames;

constexpr const char* kDetector = "/entry/instrument/detector";

// Use it while the library is held.
class Contents {
 public:
  explicit Contents(const std::filesystem::path& path)
      : path_(path), file_(hdf5::open_file(path)) {}

  [[nodiscard]] hdf5::Address address(const std::string& name) const { return {path_, name}; }
  [[nodiscard]] std::vector<std::string> names() const { return hdf5::paths_in(file_); }

  // Even if it leads nowhere.
  [[nodiscard]] bool has_link(const std::string& name) const {
    return H5Lexists(file_.id(), name.c_str(), H5P_DEFAULT) > 0;
  }

  [[nodiscard]] bool has_image(const std::string& name) const {
    const std::optional<Handle> found = dataset(name);
    return found && hdf5::shape_of(*found).size() >= 2 &&
           H5Tget_class(Handle(H5Dget_type(found->id())).id()) == H5T_INTEGER;
  }

  [[nodiscard]] bool has_empty(const std::string& name) const {
    const std::optional<Handle> found = dataset(name);
    return found && hdf5::element_count(*found) == 0;
  }

  // Empty unless it is a dataset of a few numbers.
  [[nodiscard]] std::vector<double> numbers(const std::string& name) const {
    const std::optional<Handle> found = dataset(name);
    if (!found) return {};
    const std::int64_t count = hdf5::element_count(*found);
    std::vector<double> values(count > 0 && count <= 4 ? count : 0);
    if (values.empty() ||
        H5Dread(found->id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0) {
      return {};
    }
    return values;
  }

 private:
  [[nodiscard]] std::optional<Handle> dataset(const std::string& name) const {
    const hid_t opened = H5Dopen2(file_.id(), name.c_str(), H5P_DEFAULT);
    return opened < 0 ? std::nullopt : std::optional(Handle(opened));
  }

  std::filesystem::path path_;
  Handle file_;
};

PiecedFrames find_frames(const Contents& contents) {
  if (contents.has_link(kNexusImagePath)) return PiecedFrames(contents.address(kNexusImagePath));
  std::vector<hdf5::Address> parts;  // as an EIGER's master file links to them
  const auto next_part = [&] { return fmt::format("{}_{:06}", kNexusImagePath, parts.size() + 1); };
  while (contents.has_link(next_part())) parts.push_back(contents.address(next_part()));
  if (!parts.empty()) return PiecedFrames(parts);

  std::vector<std::string> images = contents.names();
  std::erase_if(images, [&](const std::string& name) {
    return name.find("mask") != std::string::npos || !contents.has_image(name);
  });
  if (images.empty()) reject("it has no {}, and no other integer images", kNexusImagePath);
  if (images.size() > 1) {
    reject("it has no {}, and the frames could be {} or {}", kNexusImagePath, images[0], images[1]);
  }
  return PiecedFrames(contents.address(images[0]));
}

// Where the panels lie in a stored frame. Empty unless there are several modules of one size.
std::vector<Box> find_modules(const Contents& contents, const Extent& stored) {
  const auto extent_at = [&](const std::string& name, std::uint64_t absent) {
    Extent extent{absent, absent, absent};
    const std::vector<double> numbers = contents.numbers(name);
    for (std::size_t n = 1; n <= std::min(numbers.size(), extent.size()); ++n) {
      const double number = numbers[numbers.size() - n];
      if (!(number >= 0 && number <= limits::kPixels)) reject("{} is out of range", name);
      extent[extent.size() - n] = static_cast<std::uint64_t>(number);
    }
    return extent;
  };
  std::vector<Box> modules;
  for (const std::filesystem::path name : contents.names()) {
    if (name.filename() != "data_origin" || name.parent_path().parent_path() != kDetector) continue;
    modules.push_back({extent_at(name, 0), extent_at(name.parent_path() / "data_size", 1)});
  }
  const auto differs = [&](const Box& module) { return module.size != modules[0].size; };
  if (modules.size() < 2 || std::any_of(modules.begin(), modules.end(), differs)) return {};
  for (const Box& module : modules) {
    if (!module.lies_within(stored)) reject("a module of {} lies outside its frames", kDetector);
  }
  return modules;
}

// Turns a frame, or a mask, as it is stored into one panel after the other.
class Panels {
 public:
  Panels(const Contents& contents, const Extent& stored)
      : stored_(stored), modules_(find_modules(contents, stored)), extent_(stored) {
    static_cast<void>(checked_shape(stored));
    if (modules_.empty()) return;
    extent_ = modules_[0].size;
    extent_[0] *= modules_.size();
  }

  [[nodiscard]] const Extent& extent() const { return extent_; }

  template <class ReadStored>
  void fill(std::span<std::int32_t> pixels, ReadStored read_stored) const {
    if (modules_.empty()) return read_stored(pixels);
    std::vector<std::int32_t> stored(volume_of(stored_));
    read_stored(stored);
    Corner<std::int32_t> next{pixels.data(), extent_};
    for (const Box& module : modules_) {
      copy_box({stored.data(), stored_, module.start}, module.size, next);
      next.start[0] += module.size[0];
    }
  }

 private:
  Extent stored_;
  std::vector<Box> modules_;
  Extent extent_;
};

// Any bit masks a pixel, as in DIALS.
std::vector<std::uint32_t> masked_elements(const Contents& contents, const Extent& stored,
                                           const Panels& panels) {
  std::string name = fmt::format("{}/pixel_mask", kDetector);
  if (!contents.has_link(name)) name = fmt::format("{}/detectorSpecific/pixel_mask", kDetector);
  if (!contents.has_link(name) || contents.has_empty(name)) return {};
  const PiecedFrames mask(contents.address(name));
  // With three axes, the first counts panels.
  const auto [layers, layer] = mask.size();
  if (Extent{layers * layer[0], layer[1], layer[2]} != stored) {
    reject("{} has not the shape of a frame, {}", name, fmt::join(stored, " x "));
  }
  std::vector<std::int32_t> flags(volume_of(panels.extent()));
  panels.fill(flags, [&](std::span<std::int32_t> all) {
    const std::uint64_t count = volume_of(mask.size().pixels);
    for (std::uint64_t n = 0; n < mask.size().frame; ++n)
      mask.read(n, all.subspan(n * count, count));
  });
  std::vector<std::uint32_t> elements;
  for (std::uint32_t element = 0; element < flags.size(); ++element) {
    if (flags[element] != 0) elements.push_back(element);
  }
  return elements;
}

}  // namespace

FrameSource open_nexus_frames(const std::filesystem::path& path) {
  const auto lock = hdf5::hold_library();
  const hdf5::CrashRefusal refusal(path);
  if (hdf5::Reader(path).attribute_or(kNexusVersionAttribute, 0) > kNexusFormatVersion) {
    reject("a later braggbench wrote it; this one reads up to format {}", kNexusFormatVersion);
  }
  const Contents contents(path);
  const PiecedFrames frames = find_frames(contents);
  const Panels panels(contents, frames.size().pixels);
  if (frames.size().frame == 0) reject("it has no frames");
  limits::require(static_cast<double>(frames.size().frame), UINT32_MAX, "frames");

  FrameSource source;
  source.shape = checked_shape(panels.extent());
  source.frame_count = static_cast<std::uint32_t>(frames.size().frame);
  source.read = [frames, panels](std::uint32_t frame, std::span<std::int32_t> pixels) {
    panels.fill(pixels, [&](std::span<std::int32_t> stored) { frames.read(frame, stored); });
  };
  source.is_unsigned = frames.type().is_unsigned;
  source.masked_value = frames.masked_value();
  source.masked_elements = masked_elements(contents, frames.size().pixels, panels);
  const auto saturation = contents.numbers(fmt::format("{}/saturation_value", kDetector));
  if (!saturation.empty()) source.most_trusted = as_most_trusted(saturation[0]);
  return source;
}

}  // namespace braggbench
