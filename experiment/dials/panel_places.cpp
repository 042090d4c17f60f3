#include "experiment/dials/panel_places.hpp"

#include <algorithm>
#include <map>

#include "support/input_error.hpp"

namespace braggbench::expt {
namespace {

Extent extent_of(const Panel& panel) { return {1, panel.slow_count, panel.fast_count}; }
Extent extent_of(FrameShape shape) { return {shape.panels, shape.slow_count, shape.fast_count}; }

std::string describe(std::size_t panels, std::uint32_t fast_count, std::uint32_t slow_count) {
  return fmt::format("{}{} x {} pixels", panels > 1 ? fmt::format("{} panels of ", panels) : "",
                     fast_count, slow_count);
}

// Whether the stored pixels are already those of one panel after the other.
bool is_stacked(const std::vector<Panel>& panels, FrameShape shape) {
  std::uint64_t rows = 0;
  for (const Panel& panel : panels) {
    const bool is_placed = panel.stored_at != std::array<std::uint32_t, 2>{};
    if (panel.fast_count != shape.fast_count) return false;
    if (shape.panels > 1 ? panel.slow_count != shape.slow_count
                         : is_placed && panel.stored_at[1] != rows) {
      return false;
    }
    rows += panel.slow_count;
  }
  return rows == std::uint64_t{shape.panels} * shape.slow_count;
}

// Whether the panels are cut from one image, which they span but for an even margin.
bool is_tiled(const std::vector<Panel>& panels, FrameShape shape) {
  FrameShape spanned;
  std::array<std::uint32_t, 2> margin = panels.front().stored_at;
  std::uint64_t pixels = 0;
  for (const Panel& panel : panels) {
    spanned.fast_count = std::max(spanned.fast_count, panel.stored_at[0] + panel.fast_count);
    spanned.slow_count = std::max(spanned.slow_count, panel.stored_at[1] + panel.slow_count);
    margin = {std::min(margin[0], panel.stored_at[0]), std::min(margin[1], panel.stored_at[1])};
    pixels += volume_of(extent_of(panel));
  }
  const FrameShape framed{1, spanned.slow_count + margin[1], spanned.fast_count + margin[0]};
  return (spanned == shape || framed == shape) && pixels <= shape.pixel_count();
}

[[noreturn]] void reject_size(const Image& image, FrameShape shape,
                              const std::vector<Panel>& panels) {
  const Panel& first = panels.front();
  const bool is_swapped = first.fast_count == shape.slow_count &&
                          first.slow_count == shape.fast_count &&
                          first.fast_count != first.slow_count;
  reject("{}: its size is {}, but the .expt has an image_size of {}{}", image.file.string(),
         describe(shape.panels, shape.fast_count, shape.slow_count),
         describe(panels.size(), first.fast_count, first.slow_count),
         is_swapped ? ": the fast and slow axes are swapped" : "");
}

// For each panel. DIALS names a panel by its module's path, and once did so by the last part only.
// Empty if no panel has a module's name.
std::vector<const DetectorModule*> named_modules(const FrameFile& file, const Image& image,
                                                 const std::vector<Panel>& panels) {
  const auto last_part = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  std::map<std::string_view, const DetectorModule*> unused;
  for (const DetectorModule& module : file.modules()) unused[last_part(module.path)] = &module;
  std::vector<const DetectorModule*> modules;
  const Panel* unmatched = nullptr;
  for (const Panel& panel : panels) {
    const auto found = unused.extract(last_part(panel.name));
    if (found) modules.push_back(found.mapped());
    if (!found) unmatched = &panel;
  }
  if (!modules.empty() && unmatched != nullptr) {
    reject("{} has no module for the panel '{}' of the .expt", image.file.string(),
           unmatched->name);
  }
  return modules;
}

// Empty if the modules do not describe these panels.
std::vector<Box> places_of_modules(const FrameFile& file, const Image& image,
                                   const std::vector<Panel>& panels) {
  std::vector<const DetectorModule*> modules = named_modules(file, image, panels);
  if (modules.empty() && file.modules().size() == panels.size()) {
    for (const DetectorModule& module : file.modules()) modules.push_back(&module);
  }
  std::vector<Box> places;
  for (const DetectorModule* module : modules) {
    const Panel& panel = panels[places.size()];
    const bool is_within = module->box.lies_within(extent_of(file.shape()));
    if (!is_within || module->box.size != extent_of(panel)) {
      if (file.modules().size() == 1) return {};  // some EIGERs swap the sizes of their only module
      reject("{}: the module {} {}", image.file.string(), module->path,
             is_within ? "has not the image_size of its panel in the .expt"
                       : "lies outside its frames");
    }
    places.push_back(module->box);
  }
  return places;
}

// Empty if the frame needs no cutting.
std::vector<Box> places_of(const FrameFile& file, const Image& image,
                           const std::vector<Panel>& panels) {
  std::vector<Box> places = places_of_modules(file, image, panels);
  if (places.size() == 1 && places[0].size == extent_of(file.shape())) return {};
  if (!places.empty() || is_stacked(panels, file.shape())) return places;
  if (!is_tiled(panels, file.shape())) reject_size(image, file.shape(), panels);
  for (const Panel& panel : panels)
    places.push_back({{0, panel.stored_at[1], panel.stored_at[0]}, extent_of(panel)});
  return places;
}

}  // namespace

bool needs_no_cutting(const FrameFile& file, const Image& image, const std::vector<Panel>& panels) {
  return places_of(file, image, panels).empty();
}

void read_panels(const FrameFile& file, const Image& image, const std::vector<Panel>& panels,
                 std::span<std::int32_t> pixels) {
  if (image.frame >= file.frame_count()) {
    reject("{} has {} frame(s), but the .expt asks for number {}", image.file.string(),
           file.frame_count(), image.frame + 1);
  }
  const std::vector<Box> places = places_of(file, image, panels);
  std::vector<std::int32_t> uncut(places.empty() ? 0 : file.shape().pixel_count());
  const std::span<std::int32_t> stored = places.empty() ? pixels : std::span(uncut);
  file.read(image.frame, stored);
  file.mask_invalid(stored);
  std::int32_t* next = pixels.data();
  for (const Box& place : places) {
    copy_box({stored.data(), extent_of(file.shape()), place.start}, place.size, {next, place.size});
    next += volume_of(place.size);
  }
}

}  // namespace braggbench::expt
