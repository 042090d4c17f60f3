#include "experiment/dials/recorded_frames.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "experiment/dials/panel_places.hpp"
#include "support/limits.hpp"
#include "support/parallel.hpp"

namespace braggbench::expt {
namespace {

// INT32_MAX stands for any value beyond it.
constexpr double kMostTrusted = INT32_MAX - 1;
// The threshold of strong pixels leaves greater values out of its windows.
constexpr double kMostStepsInWindow = (1 << 24) - 2;
// Rounding then adds at most 1 / (4 * 16^2) photons^2 to a pixel's variance.
constexpr double kLeastStepsInPhoton = 16;
constexpr double kMostStepsInPhoton = 1 << 30;
constexpr std::size_t kMostSurveyThreads = 12;

// Several threads may use it at once.
class ImageReader {
 public:
  ImageReader(const Recording& recording, std::optional<double> gain,
              std::shared_ptr<FrameCache> cache)
      : cache_(std::move(cache)),
        detector_(recording.lattices.front().experiment->detector),
        images_(recording.images),
        is_excluded_(excluded_frames(recording)),
        panels_(recording.detector().panels()) {
    if (gain) {
      for (Panel& panel : panels_) panel.gain = *gain;
      for (Image& image : images_) image.pixel_files.gain.clear();
    }
    first_frame_ =
        std::find(is_excluded_.begin(), is_excluded_.end(), false) - is_excluded_.begin();
    // A frame that is damaged is reported when it is read.
    constexpr std::size_t kMostTries = 8;
    for (std::size_t frame = first_frame_;
         frame < std::min(images_.size(), first_frame_ + kMostTries); ++frame) {
      try {
        const FrameFile file = cache_->open(images_[frame].file);
        starts_with_reals_ = file.holds_reals();
        is_unsigned_ = file.holds_unsigned() && images_.front().file == images_.back().file;
        return;
      } catch (const InputError&) {
        if (images_.size() == 1) throw;
      }
    }
  }

  [[nodiscard]] bool has_one_gain() const {
    const auto is_like_first = [&](const Panel& panel) { return panel.gain == panels_[0].gain; };
    return !names_any(&PixelFiles::gain) &&
           std::all_of(panels_.begin(), panels_.end(), is_like_first);
  }

  [[nodiscard]] double gain() const { return has_one_gain() ? panels_[0].gain : 1; }

  [[nodiscard]] double least_stored() const { return is_unsigned_ ? 0 : INT32_MIN; }

  // Whether the corrected values are integers in the detector's unit.
  [[nodiscard]] bool is_whole() const {
    const auto has_whole_pedestal = [](const Panel& panel) {
      return panel.pedestal == std::round(panel.pedestal);
    };
    return !starts_with_reals_ && has_one_gain() && !names_any(&PixelFiles::pedestal) &&
           std::all_of(panels_.begin(), panels_.end(), has_whole_pedestal);
  }

  void read_whole(std::uint32_t frame, std::span<std::int32_t> pixels) {
    if (read_stored(frame, pixels).are_reals) {
      reject("{} has floating-point pixels, but {} has integers; give each kind a list of its own",
             images_[frame].file.string(), images_[first_frame_].file.string());
    }
    corrections_of(frame)->subtract_and_mask(pixels);
  }

  // Of whole values. It needs frames of one file that are only masked.
  std::optional<FrameChunks> chunks() {
    const Image& first = images_.front();
    const auto is_like_first = [&](const Image& image) {
      return image.file.native() == first.file.native() && image.pixel_files == first.pixel_files;
    };
    if (!std::ranges::all_of(images_, is_like_first) ||
        !std::ranges::all_of(panels_, [](const Panel& panel) { return panel.pedestal == 0; })) {
      return {};
    }
    std::optional<FrameChunks> stored;
    try {
      const FrameFile file = cache_->open(first.file);
      if (!needs_no_cutting(file, first, panels_)) return {};
      // One damaged frame must not slow the others.
      stored = file.chunks(first.frame);
      if (!stored) stored = file.chunks(images_.back().frame);
      if (!stored) return {};
      auto mask = std::make_shared<std::vector<std::uint64_t>>(*stored->mask);
      corrections_of(0)->add_to_mask(*mask);
      stored->mask = mask;
    } catch (const InputError&) {
      return {};  // it is reported when a frame is read
    }
    std::vector<std::uint32_t> in_file;
    in_file.reserve(images_.size());
    for (const Image& image : images_) in_file.push_back(image.frame);
    stored->reader = [read = stored->reader, in_file, is_excluded = is_excluded_](
                         std::uint32_t frame, std::span<std::uint8_t> room) {
      return is_excluded.at(frame) ? 0 : read(in_file[frame], room);
    };
    return stored;
  }

  void read_in_steps(std::uint32_t frame, double steps_per_photon, std::span<std::int32_t> pixels) {
    corrections_of(frame)->convert(read_stored(frame, pixels), steps_per_photon, frame);
  }

  // No valid pixel has more. The trusted ranges spare a look at integers, if they are narrow.
  double most_photons(std::size_t pixel_count) {
    if (!starts_with_reals_) {
      double most = 0;
      for (std::uint32_t frame = 0; frame < images_.size(); ++frame) {
        if (frame == 0 || images_[frame].pixel_files != images_[frame - 1].pixel_files)
          most = std::max(most, corrections_of(frame)->most_trusted_photons());
      }
      if (most * kLeastStepsInPhoton <= kMostStepsInWindow) return most;
    }
    std::vector<double> most(std::min(images_.size(), kMostSurveyThreads));
    in_parallel(most.size(), 1, [&](std::uint64_t share, std::size_t /*worker*/) {
      std::vector<std::int32_t> pixels(pixel_count);
      for (std::uint32_t frame = share; frame < images_.size(); frame += most.size()) {
        most[share] =
            std::max(most[share], corrections_of(frame)->most_photons(read_stored(frame, pixels)));
      }
    });
    return *std::max_element(most.begin(), most.end());
  }

 private:
  [[nodiscard]] bool names_any(std::filesystem::path PixelFiles::*file) const {
    return std::any_of(images_.begin(), images_.end(),
                       [&](const Image& image) { return !(image.pixel_files.*file).empty(); });
  }

  StoredPixels read_stored(std::uint32_t frame, std::span<std::int32_t> pixels) {
    if (is_excluded_.at(frame)) {
      std::fill(pixels.begin(), pixels.end(), BB_MASKED_PIXEL);
      return {pixels, false};
    }
    const Image& image = images_[frame];
    const FrameFile file = cache_->open(image.file);
    read_panels(file, image, panels_, pixels);
    return {pixels, file.holds_reals()};
  }

  std::shared_ptr<const PixelCorrections> corrections_of(std::uint32_t frame) {
    return cache_->corrections(detector_, panels_, images_.at(frame).pixel_files);
  }

  std::shared_ptr<FrameCache> cache_;
  std::shared_ptr<const Detector> detector_;
  std::vector<Image> images_;
  std::vector<bool> is_excluded_;
  std::vector<Panel> panels_;
  std::size_t first_frame_ = 0;  // that is not excluded
  bool starts_with_reals_ = false;
  bool is_unsigned_ = false;
};

// Pixels in steps have been judged on reading, so their range is all that a kernel takes. NXmx
// trusts all negative values, but a GPU's threshold is faster if it knows that there are none.
FrameLayout layout_of(const Recording& recording, const ImageReader& images) {
  const bool is_whole = images.is_whole();
  FrameLayout layout{{}, static_cast<std::uint32_t>(recording.images.size()), recording.is_sweep()};
  for (const Panel& panel : recording.detector().panels()) {
    const auto trusted = [&](double stored) {
      return std::clamp<double>(stored - panel.pedestal, limits::kLeastTrusted, kMostTrusted);
    };
    bb_frame_panel placed{};
    store(panel.origin_mm, placed.origin_mm);
    store(panel.pixel_mm.x() * panel.fast, placed.fast_step_mm);
    store(panel.pixel_mm.y() * panel.slow, placed.slow_step_mm);
    placed.first_pixel = layout.panels.empty() ? 0 : layout.pixel_count();
    placed.fast_count = panel.fast_count;
    placed.slow_count = panel.slow_count;
    placed.least_trusted =
        is_whole ? trusted(std::max(std::ceil(panel.trusted_range[0]), images.least_stored()))
                 : limits::kLeastTrusted;
    placed.most_trusted = is_whole ? trusted(std::floor(panel.trusted_range[1])) : kMostTrusted;
    layout.panels.push_back(placed);
  }
  return layout;
}

// As many as keep the brightest pixel within the threshold's windows. With a power of two, whole
// values and the way back are exact.
double steps_in_unit(double most_photons, double gain) {
  const double in_photon = std::min(kMostStepsInWindow / most_photons, kMostStepsInPhoton);
  return std::exp2(std::max(std::floor(std::log2(in_photon / gain)),
                            std::ceil(std::log2(kLeastStepsInPhoton / gain))));
}

}  // namespace

FrameFile FrameCache::open(const std::filesystem::path& path) {
  {
    const std::lock_guard lock(file_mutex_);
    if (file_ && file_->first == path) return file_->second;
  }
  FrameFile file(path);
  const std::lock_guard lock(file_mutex_);
  file_.emplace(path, file);
  return file;
}

void FrameCache::adopt(const std::filesystem::path& path, const FrameFile& file) {
  const std::lock_guard lock(file_mutex_);
  if (!file_ || file_->first != path) file_.emplace(path, file);
}

void FrameCache::adopt_file_of(FrameCache& other) {
  if (&other == this) return;
  const std::scoped_lock lock(file_mutex_, other.file_mutex_);
  if (other.file_ && (!file_ || file_->first != other.file_->first)) file_ = other.file_;
}

// Stills may each have their own files. The latest are kept.
std::shared_ptr<const PixelCorrections> FrameCache::corrections(
    const std::shared_ptr<const Detector>& detector, const std::vector<Panel>& panels,
    const PixelFiles& files) {
  const std::lock_guard lock(corrections_mutex_);
  if (corrected_.first != detector || corrected_.second != files) {
    corrections_ = std::make_shared<PixelCorrections>(panels, files);
    corrected_ = {detector, files};
  }
  return corrections_;
}

SpotCriteria PixelUnit::for_kernels(SpotCriteria criteria) const {
  criteria.gain = gain * steps;
  criteria.global_threshold *= steps;
  return criteria;
}

void PixelUnit::restore(std::span<bb_reflection> reflections) const {
  for (bb_reflection& reflection : reflections) {
    reflection.intensity /= steps;
    reflection.variance /= steps * steps;
    reflection.background /= steps;
  }
}

void PixelUnit::restore(std::span<bb_spot> spots) const {
  for (bb_spot& spot : spots) spot.counts /= steps;
}

RecordedFrames RecordedFrames::part(std::uint32_t first, std::uint32_t count) const {
  const auto shifted = [first](const auto& read) {
    return [first, read](std::uint32_t frame, auto room) { return read(first + frame, room); };
  };
  RecordedFrames part{{layout.panels, count, layout.is_sweep}, shifted(reader), unit};
  if (!chunks) return part;
  part.chunks = [all = chunks, shifted] {
    std::optional<FrameChunks> stored = all();
    if (stored) stored->reader = shifted(stored->reader);
    return stored;
  };
  return part;
}

RecordedFrames open_frames(const Recording& recording, std::optional<double> gain,
                           std::shared_ptr<FrameCache> cache) {
  const auto images = std::make_shared<ImageReader>(recording, gain, std::move(cache));
  RecordedFrames frames{layout_of(recording, *images), {}, {images->gain(), 1}};
  if (images->is_whole()) {
    frames.reader = [images](std::uint32_t frame, std::span<std::int32_t> pixels) {
      images->read_whole(frame, pixels);
    };
    frames.chunks = [images] { return images->chunks(); };
    return frames;
  }
  PixelUnit& unit = frames.unit;
  unit.steps = steps_in_unit(images->most_photons(frames.layout.pixel_count()), unit.gain);
  frames.reader = [images, unit](std::uint32_t frame, std::span<std::int32_t> pixels) {
    images->read_in_steps(frame, unit.gain * unit.steps, pixels);
  };
  return frames;
}

std::vector<std::int32_t> read_all(const FrameLayout& layout, const FrameReader& reader) {
  const std::size_t count = layout.pixel_count();
  std::vector<std::int32_t> pixels(count * layout.frame_count);
  for (std::uint32_t frame = 0; frame < layout.frame_count; ++frame)
    reader(frame, std::span(pixels).subspan(frame * count, count));
  return pixels;
}

}  // namespace braggbench::expt
