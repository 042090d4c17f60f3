#include "experiment/nanobragg/float_image.hpp"

#include <algorithm>
#include <cfloat>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "experiment/nanobragg/nexus.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/hdf5/hdf5_crash.hpp"
#include "formats/images/panel_stack.hpp"
#include "formats/npy.hpp"
#include "support/files.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

hdf5::Shape without_ones(hdf5::Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// A flat list, the stack of panels, or one plane for each panel.
bool fits(const hdf5::Shape& shape, const Detector& detector) {
  const PanelStack stack(detector);
  const bb_panel& first = detector.panels.front();
  const hdf5::Shape by_panel{detector.panels.size(), first.slow_count, first.fast_count};
  const bool alike = by_panel[0] * by_panel[1] * by_panel[2] == detector.pixel_count();
  const hdf5::Shape found = without_ones(shape);
  return found == without_ones({detector.pixel_count()}) ||
         found == without_ones({stack.height(), stack.width()}) ||
         (alike && found == without_ones(by_panel));
}

// Without the room beside the narrower panels of a stack.
StoredImage unstacked(StoredImage image, const Detector& detector) {
  if (image.values.size() == detector.pixel_count()) return image;
  PanelStack(detector).for_each_pixel([&](std::size_t element, std::size_t position, auto, auto) {
    image.values[element] = image.values[position];
  });
  image.values.resize(detector.pixel_count());
  return image;
}

hdf5::FloatDataset choose_dataset(const hdf5::Reader& file, const std::string& name,
                                  const Detector& detector, std::string wanted) {
  std::vector<hdf5::FloatDataset> candidates = file.float_datasets();
  if (!wanted.empty()) wanted = std::filesystem::path("/") / wanted;
  const std::string preferred = wanted.empty() ? kNexusImagePath : wanted;
  const auto named = std::find_if(candidates.begin(), candidates.end(),
                                  [&](const auto& dataset) { return dataset.path == preferred; });
  const PanelStack stack(detector);
  if (named != candidates.end()) {
    if (fits(named->shape, detector)) return *named;
    reject("{}: {} is {}, but the detector has {} rows of {} pixels", name, named->path,
           fmt::join(named->shape, " x "), stack.height(), stack.width());
  }
  if (!wanted.empty()) reject("{} has no floating-point dataset {}", name, wanted);
  std::erase_if(candidates, [&](const auto& dataset) { return !fits(dataset.shape, detector); });
  if (candidates.empty()) {
    reject("{} has no floating-point dataset of {} rows of {} pixels", name, stack.height(),
           stack.width());
  }
  if (candidates.size() > 1) {
    reject("{} has several images, such as {} and {}; choose with --dataset", name,
           candidates[0].path, candidates[1].path);
  }
  return candidates.front();
}

StoredImage read_hdf5(const std::filesystem::path& path, const Detector& detector,
                      const std::string& wanted) {
  const hdf5::FileBeingRead reading(path);
  const hdf5::Reader file(path);
  const int version = file.attribute_or(kNexusVersionAttribute, kNexusFormatVersion);
  if (version > kNexusFormatVersion) {
    reject("{} has format {}, but this release reads up to {}", path.string(), version,
           kNexusFormatVersion);
  }
  const hdf5::FloatDataset dataset = choose_dataset(file, path, detector, wanted);
  return unstacked({file.read(dataset), dataset.is_float32}, detector);
}

}  // namespace

void require_float32_range(std::span<const double> photons, const std::string& file) {
  const double peak = *std::max_element(photons.begin(), photons.end());
  if (peak <= FLT_MAX) return;
  reject(
      "{} cannot hold a pixel of {:.3g} photons, which is past float32's range; lower the fluence",
      file, peak);
}

std::string encode_float_image(std::span<const double> photons) {
  return std::string(bytes_of(std::vector<float>(photons.begin(), photons.end())));
}

StoredImage read_npy_image(const InputFile& file, const Detector& detector) {
  NpyArray array = read_npy(file);
  if (!fits(array.shape, detector)) {
    const PanelStack stack(detector);
    reject("{} is {}, but the detector has {} rows of {} pixels", file.path.string(),
           fmt::join(array.shape, " x "), stack.height(), stack.width());
  }
  return unstacked({std::move(array.values), array.is_float32}, detector);
}

StoredImage read_stored_image(const std::filesystem::path& path, const Detector& detector,
                              const std::string& dataset) {
  const InputFile file = read_file(path);
  if (file.content.starts_with("\x89HDF\r\n\x1a\n")) return read_hdf5(path, detector, dataset);
  if (!dataset.empty()) reject("--dataset needs an HDF5 file, which {} is not", path.string());
  if (is_npy(file.content)) return read_npy_image(file, detector);

  const std::size_t size_bytes = detector.pixel_count() * sizeof(float);
  if (file.content.size() != size_bytes) {
    reject("{} has {} bytes, but a float image of {} pixels has {}", path.string(),
           file.content.size(), detector.pixel_count(), size_bytes);
  }
  std::vector<float> values(detector.pixel_count());
  std::memcpy(values.data(), file.content.data(), size_bytes);
  return {{values.begin(), values.end()}, true};
}

}  // namespace braggbench
