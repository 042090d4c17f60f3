#include "datasets/recorded_frames.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "datasets/frame_file.hpp"
#include "datasets/limits.hpp"

namespace braggbench::expt {
namespace {

// INT32_MAX stands for any value beyond it.
constexpr double kMostTrusted = INT32_MAX - 1;

std::int32_t pedestal_of(const Panel& panel) { return std::lround(panel.pedestal); }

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

// Whether the panels are cut from one image, which they span.
bool is_tiled(const std::vector<Panel>& panels, FrameShape shape) {
  FrameShape spanned;
  std::uint64_t pixels = 0;
  for (const Panel& panel : panels) {
    spanned.fast_count = std::max(spanned.fast_count, panel.stored_at[0] + panel.fast_count);
    spanned.slow_count = std::max(spanned.slow_count, panel.stored_at[1] + panel.slow_count);
    pixels += std::uint64_t{panel.fast_count} * panel.slow_count;
  }
  return spanned == shape && pixels <= shape.pixel_count();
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

void correct(const Panel& panel, std::span<std::int32_t> pixels) {
  if (const std::int64_t pedestal = pedestal_of(panel); pedestal != 0) {
    for (std::int32_t& value : pixels) {
      if (value != BB_MASKED_PIXEL && value != INT32_MAX)
        value = std::clamp<std::int64_t>(value - pedestal, INT32_MIN, INT32_MAX);
    }
  }
  for (const Rectangle& masked : panel.masked) {
    for (std::size_t y = masked.y0; y < masked.y1; ++y) {
      std::fill_n(pixels.begin() + y * panel.fast_count + masked.x0, masked.x1 - masked.x0,
                  BB_MASKED_PIXEL);
    }
  }
}

class ImageReader {
 public:
  explicit ImageReader(const Recording& recording)
      : images_(recording.images), panels_(recording.detector().panels()) {}

  void read(std::uint32_t frame, std::span<std::int32_t> pixels) {
    const Image& image = images_.at(frame);
    const FrameFile file = open(image.file);
    if (image.frame >= file.frame_count()) {
      reject("{} has {} frame(s), but the .expt asks for number {}", image.file.string(),
             file.frame_count(), image.frame + 1);
    }
    const FrameShape shape = file.shape();
    if (is_stacked(panels_, shape)) {
      file.read(image.frame, pixels);
      file.mask_invalid(pixels);
    } else if (is_tiled(panels_, shape)) {
      std::vector<std::int32_t> stored(shape.pixel_count());
      file.read(image.frame, stored);
      file.mask_invalid(stored);
      cut_panels(stored, shape.fast_count, pixels);
    } else {
      reject_size(image, shape, panels_);
    }
    for (const Panel& panel : panels_) {
      const std::size_t count = std::size_t{panel.fast_count} * panel.slow_count;
      correct(panel, pixels.first(count));
      pixels = pixels.subspan(count);
    }
  }

 private:
  // The latest file of several frames stays open.
  FrameFile open(const std::filesystem::path& path) {
    {
      const std::lock_guard lock(mutex_);
      if (kept_ && kept_->first == path) return kept_->second;
    }
    FrameFile file(path);
    const std::lock_guard lock(mutex_);
    if (file.frame_count() > 1) kept_.emplace(path, file);
    return file;
  }

  void cut_panels(std::span<const std::int32_t> stored, std::size_t stored_width,
                  std::span<std::int32_t> pixels) const {
    auto next = pixels.begin();
    for (const Panel& panel : panels_) {
      for (std::size_t y = 0; y < panel.slow_count; ++y) {
        const std::size_t first = (panel.stored_at[1] + y) * stored_width + panel.stored_at[0];
        next = std::copy_n(stored.begin() + first, panel.fast_count, next);
      }
    }
  }

  std::vector<Image> images_;
  std::vector<Panel> panels_;
  std::mutex mutex_;
  std::optional<std::pair<std::filesystem::path, FrameFile>> kept_;
};

}  // namespace

FrameLayout layout_of(const Recording& recording) {
  FrameLayout layout{{}, static_cast<std::uint32_t>(recording.images.size()), recording.is_sweep()};
  for (const Panel& panel : recording.detector().panels()) {
    const auto trusted = [&](double stored) {
      return static_cast<std::int32_t>(
          std::clamp<double>(stored - pedestal_of(panel), limits::kLeastTrusted, kMostTrusted));
    };
    bb_frame_panel placed{};
    store(panel.origin_mm, placed.origin_mm);
    store(panel.pixel_mm.x() * panel.fast, placed.fast_step_mm);
    store(panel.pixel_mm.y() * panel.slow, placed.slow_step_mm);
    placed.first_pixel = layout.panels.empty() ? 0 : layout.pixel_count();
    placed.fast_count = panel.fast_count;
    placed.slow_count = panel.slow_count;
    placed.least_trusted = trusted(std::ceil(panel.trusted_range[0]));
    placed.most_trusted = trusted(std::floor(panel.trusted_range[1]));
    layout.panels.push_back(placed);
  }
  return layout;
}

FrameReader reader_of(const Recording& recording) {
  return
      [reader = std::make_shared<ImageReader>(recording), is_excluded = excluded_frames(recording)](
          std::uint32_t frame, std::span<std::int32_t> pixels) {
        if (is_excluded.at(frame)) {
          std::fill(pixels.begin(), pixels.end(), BB_MASKED_PIXEL);
        } else {
          reader->read(frame, pixels);
        }
      };
}

std::vector<std::int32_t> read_all(const FrameLayout& layout, const FrameReader& reader) {
  const std::size_t count = layout.pixel_count();
  std::vector<std::int32_t> pixels(count * layout.frame_count);
  for (std::uint32_t frame = 0; frame < layout.frame_count; ++frame)
    reader(frame, std::span(pixels).subspan(frame * count, count));
  return pixels;
}

}  // namespace braggbench::expt
