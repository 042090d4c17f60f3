#include "experiment/dials/pixel_corrections.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "formats/images/frame_file.hpp"
#include "formats/pickles/flex_pickle.hpp"
#include "model/frames.h"
#include "support/limits.hpp"

namespace braggbench::expt {
namespace {

std::size_t pixels_in(const Panel& panel) {
  return std::size_t{panel.fast_count} * panel.slow_count;
}

// One panel after the other. `role` is the imageset's key. Empty for an empty path.
std::vector<double> read_pixel_file(const std::filesystem::path& path, std::string_view role,
                                    const std::vector<Panel>& panels) {
  if (path.empty()) return {};
  const std::string file = fmt::format("the {} file {}", role, path.string());
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored))
    reject("the .expt names {}, which does not exist", file);
  const std::vector<FlexArray> arrays = read_flex_pickle(read_file(path));
  if (arrays.size() != panels.size())
    reject("{} has {} array(s), but the .expt {} panel(s)", file, arrays.size(), panels.size());
  std::vector<double> values;
  for (std::size_t n = 0; n < panels.size(); ++n) {
    const FlexArray& array = arrays[n];
    if (array.fast_count != panels[n].fast_count || array.slow_count != panels[n].slow_count) {
      reject("{} has {} x {} pixels for panel {}, but the .expt has an image_size of {} x {}", file,
             array.fast_count, array.slow_count, n, panels[n].fast_count, panels[n].slow_count);
    }
    if ((array.type == FlexArray::Type::boolean) != (role == "mask"))
      reject("{} must hold {}", file, role == "mask" ? "flex.bool" : "numbers, not flex.bool");
    values.insert(values.end(), array.values.begin(), array.values.end());
  }
  return values;
}

// NaN if it is masked, and infinite if it is an integer that may have been clipped.
double stored_value(const StoredPixels& pixels, std::size_t element) {
  constexpr double kMasked = std::numeric_limits<double>::quiet_NaN();
  const std::int32_t word = pixels.words[element];
  if (pixels.are_reals) {
    const auto real = std::bit_cast<float>(word);
    return std::isfinite(real) ? real : kMasked;
  }
  if (word == INT32_MAX) return std::numeric_limits<double>::infinity();
  return word == BB_MASKED_PIXEL ? kMasked : word;
}

// Within (0, 1), and spread evenly over neighbouring pixels and over successive frames: multiples
// of two irrational numbers, modulo 1.
double dither(std::size_t element, std::uint32_t frame) {
  const auto turn = static_cast<std::uint32_t>(element * 0x9e3779b9U + frame * 0x6a09e667U);
  return ((turn >> 16U) + 0.5) * 0x1p-16;
}

}  // namespace

PixelCorrections::PixelCorrections(std::vector<Panel> panels, const PixelFiles& files)
    : panels_(std::move(panels)),
      inverse_gains_(read_pixel_file(files.gain, "gain", panels_)),
      pedestals_(read_pixel_file(files.pedestal, "pedestal", panels_)) {
  const std::vector<double> is_valid = read_pixel_file(files.mask, "mask", panels_);
  is_valid_.assign(is_valid.begin(), is_valid.end());
  for (std::size_t element = 0; element < inverse_gains_.size(); ++element) {
    double& value = inverse_gains_[element];
    const bool is_usable = value >= 1 / limits::kMagnitude;
    if (!is_usable && (is_valid_.empty() || is_valid_[element] != 0)) {
      reject(
          "the gain file {} has {:g} for a pixel that no mask file masks; a gain must be above 0",
          files.gain.string(), value);
    }
    value = is_usable ? 1 / value : 0;
  }
}

void PixelCorrections::mask(std::span<std::int32_t> pixels, std::int32_t masked) const {
  for (std::size_t element = 0; element < is_valid_.size(); ++element)
    pixels[element] = is_valid_[element] != 0 ? pixels[element] : masked;
  for (const Panel& panel : panels_) {
    for (const Rectangle& box : panel.masked) {
      for (std::size_t y = box.y0; y < box.y1; ++y)
        std::fill_n(pixels.begin() + y * panel.fast_count + box.x0, box.x1 - box.x0, masked);
    }
    pixels = pixels.subspan(pixels_in(panel));
  }
}

void PixelCorrections::add_to_mask(std::span<std::uint64_t> words) const {
  const auto set = [&](std::size_t element) {
    words[element / 64] |= std::uint64_t{1} << element % 64;
  };
  for (std::size_t element = 0; element < is_valid_.size(); ++element) {
    if (is_valid_[element] == 0) set(element);
  }
  std::size_t first = 0;
  for (const Panel& panel : panels_) {
    for (const Rectangle& box : panel.masked) {
      for (std::size_t y = box.y0; y < box.y1; ++y) {
        for (std::size_t x = box.x0; x < box.x1; ++x) set(first + y * panel.fast_count + x);
      }
    }
    first += pixels_in(panel);
  }
}

template <class Visit>
void PixelCorrections::for_each_pixel(Visit visit) const {
  std::size_t element = 0;
  for (const Panel& panel : panels_) {
    const double inverse_gain = 1 / panel.gain;
    for (const std::size_t end = element + pixels_in(panel); element < end; ++element) {
      visit(element, panel, pedestals_.empty() ? panel.pedestal : pedestals_[element],
            inverse_gains_.empty() ? inverse_gain : inverse_gains_[element]);
    }
  }
}

void PixelCorrections::subtract_and_mask(std::span<std::int32_t> pixels) const {
  mask(pixels, BB_MASKED_PIXEL);
  for (const Panel& panel : panels_) {
    if (const std::int64_t pedestal = std::lround(panel.pedestal); pedestal != 0) {
      for (std::int32_t& value : pixels.first(pixels_in(panel))) {
        if (value != BB_MASKED_PIXEL && value != INT32_MAX)
          value = std::clamp<std::int64_t>(value - pedestal, INT32_MIN, INT32_MAX);
      }
    }
    pixels = pixels.subspan(pixels_in(panel));
  }
}

void PixelCorrections::convert(StoredPixels pixels, double steps_per_photon,
                               std::uint32_t frame) const {
  mask(pixels.words, pixels.are_reals ? kMaskedReal : BB_MASKED_PIXEL);
  for_each_pixel([&](std::size_t element, const Panel& panel, double pedestal, double per_gain) {
    const double stored = stored_value(pixels, element);
    // Counted from the least trusted value, so that a cast rounds down.
    const double steps = (stored - pedestal) * per_gain * steps_per_photon +
                         dither(element, frame) - limits::kLeastTrusted;
    std::int32_t& word = pixels.words[element];
    if (!(stored >= panel.trusted_range[0] && steps >= 0)) {
      word = BB_MASKED_PIXEL;
    } else if (stored > panel.trusted_range[1] || steps + limits::kLeastTrusted >= INT32_MAX) {
      word = INT32_MAX;
    } else {
      word = static_cast<std::int32_t>(static_cast<std::int64_t>(steps) + limits::kLeastTrusted);
    }
  });
}

double PixelCorrections::most_photons(StoredPixels pixels) const {
  mask(pixels.words, pixels.are_reals ? kMaskedReal : BB_MASKED_PIXEL);
  double most = 0;
  for_each_pixel([&](std::size_t element, const Panel& panel, double pedestal, double per_gain) {
    const double stored = stored_value(pixels, element);
    if (stored >= panel.trusted_range[0] && stored <= panel.trusted_range[1])
      most = std::max(most, std::abs(stored - pedestal) * per_gain);
  });
  return most;
}

double PixelCorrections::most_trusted_photons() const {
  double most = 0;
  for_each_pixel(
      [&](std::size_t /*element*/, const Panel& panel, double pedestal, double per_gain) {
        for (const double end : panel.trusted_range)
          most = std::max(most, std::abs(end - pedestal) * per_gain);
      });
  return most;
}

}  // namespace braggbench::expt
