#include "experiment/nanobragg/integer_images.hpp"

#include <algorithm>
#include <cmath>

#include "experiment/nanobragg/sensor.hpp"
#include "formats/images/panel_stack.hpp"
#include "formats/images/png.hpp"
#include "formats/images/smv.hpp"
#include "support/geometry.hpp"

namespace braggbench {
namespace {

constexpr double kMostSmvValue = 65535;

// Unlike std::clamp, it turns NaN into 0.
double clamped(double value, double most) { return value > 0 ? std::min(value, most) : 0; }

SmvHeader smv_header(const ExposureFacts& facts, const bb_panel& panel) {
  const Vector3d origin_mm = 1000 * Vector3d(panel.origin_m);
  const double pixel_mm = 1000 * panel.pixel_size_m;
  const Vector3d to_beam_mm = 1000 * facts.distance_m * to_vector(facts.beam) - origin_mm;
  const double fast_mm = to_beam_mm.dot(Vector3d(panel.fast));
  const double slow_mm = to_beam_mm.dot(Vector3d(panel.slow));

  SmvHeader header;
  const auto add = [&](const char* key, double value) {
    header.emplace_back(key, fmt::format("{:g}", value));
  };
  add("PIXEL_SIZE", pixel_mm);
  add("DISTANCE", 1000 * facts.distance_m);
  add("WAVELENGTH", facts.wavelength_A);
  add("BEAM_CENTER_X", 1000 * facts.beam_centre_m[0]);
  add("BEAM_CENTER_Y", 1000 * facts.beam_centre_m[1]);
  add("ADXV_CENTER_X", fast_mm);
  add("ADXV_CENTER_Y", 1000 * facts.slow_side_m - slow_mm);
  add("MOSFLM_CENTER_X", slow_mm - pixel_mm / 2);
  add("MOSFLM_CENTER_Y", fast_mm - pixel_mm / 2);
  add("DENZO_X_BEAM", slow_mm);
  add("DENZO_Y_BEAM", fast_mm);
  add("XDS_ORGX", 0.5 - origin_mm.dot(Vector3d(panel.fast)) / pixel_mm);
  add("XDS_ORGY", 0.5 - origin_mm.dot(Vector3d(panel.slow)) / pixel_mm);
  add("CLOSE_DISTANCE", origin_mm.dot(Vector3d(panel.normal)));
  add("PHI", kDegreesPerRadian * facts.phi_rad);
  add("OSC_START", kDegreesPerRadian * facts.phi_rad);
  add("OSC_RANGE", kDegreesPerRadian * facts.oscillation_rad);
  add("TWOTHETA", kDegreesPerRadian * facts.two_theta_rad);
  // For this serial number, given a DATE key, DIALS takes the centre from the DENZO keys, which
  // mean the same in every convention. BEAM_CENTER_X and _Y do not.
  add("DETECTOR_SN", 907);
  header.emplace_back("DATE", "none");
  add("GAIN", 1);
  return header;
}

// Scripts skip a fixed 512 bytes, so this key, which no program needs, must not add a block.
void add_dials_origin_if_it_fits(const bb_panel& panel, SmvImage& image) {
  const Vector3d origin_mm = 1000 * Vector3d(panel.origin_m);
  image.header.emplace_back(
      "DIALS_ORIGIN", fmt::format("{:g},{:g},{:g}", origin_mm.z(), origin_mm.y(), -origin_mm.x()));
  if (smv_header_bytes(image) > kSmvBlockBytes) image.header.pop_back();
}

}  // namespace

IntegerImages::IntegerImages(const Flags& flags, const ExposureFacts& facts,
                             const Detector& detector, std::span<const double> photons)
    : flags_(flags), facts_(facts), detector_(detector), photons_(photons) {}

double IntegerImages::smv_scale() const {
  if (flags_.output.scale > 0) return flags_.output.scale;
  const double peak = static_cast<float>(*std::max_element(photons_.begin(), photons_.end()));
  return peak > 0 ? 55000 / peak : 1;
}

// Over the region of interest, about the mean of its unmasked pixels.
double IntegerImages::standard_deviation() const {
  const PanelStack stack(detector_);
  double sum = 0;
  for (std::size_t element = 0; element < photons_.size(); ++element) sum += rounded(element);
  const auto masked = std::count(detector_.mask.begin(), detector_.mask.end(), 0);
  const double mean = sum / std::max(static_cast<double>(std::ssize(photons_) - masked), 1.0);
  double squares = 0;
  double count = 0;
  stack.for_each_pixel([&](std::size_t element, std::size_t, std::uint32_t i, std::uint32_t j) {
    if (!is_in_region(flags_.detector, i, j)) return;
    squares += (rounded(element) - mean) * (rounded(element) - mean);
    ++count;
  });
  return std::sqrt(squares / std::max(count - 1, 1.0));
}

template <class ValueOf>
std::string IntegerImages::smv_of(ValueOf value_of) const {
  const PanelStack stack(detector_);
  SmvImage image{
      stack.width(), stack.height(), smv_header(facts_, detector_.panels.front()),
      stack.of<std::uint16_t>([&](std::size_t element, std::uint32_t i, std::uint32_t j) {
        return is_in_region(flags_.detector, i, j) ? clamped(value_of(element), kMostSmvValue) : 0;
      })};
  add_dials_origin_if_it_fits(detector_.panels.front(), image);
  return encode_smv(image);
}

std::string IntegerImages::smv() const {
  const double scale = smv_scale();
  return smv_of([&](std::size_t element) {
    // nanoBragg.c rounds to float before it rounds down.
    return static_cast<float>(
        clamped(rounded(element) * scale + flags_.output.adc_offset, kMostSmvValue) + 0.5);
  });
}

std::string IntegerImages::noise_smv(std::span<const std::uint32_t> counts) const {
  return smv_of([&](std::size_t element) { return counts[element] + flags_.output.adc_offset; });
}

Clipping IntegerImages::smv_clipping() const {
  const double most_photons = std::max(kMostSmvValue - flags_.output.adc_offset, 0.0) / smv_scale();
  Clipping lost;
  for (const double photons : photons_) lost.add_pixel(photons, most_photons);
  return lost;
}

Clipping IntegerImages::noise_smv_clipping(std::span<const std::uint32_t> counts) const {
  Clipping lost;
  lost.add_counts(counts, photons_, std::max(kMostSmvValue - flags_.output.adc_offset, 0.0));
  return lost;
}

std::string IntegerImages::pgm() const {
  double scale = flags_.output.pgm_scale;
  if (scale == 0) {
    const double deviation = standard_deviation();
    scale = deviation > 0 ? 50 / deviation : smv_scale();
  }
  const PanelStack stack(detector_);
  const std::vector<std::uint8_t> grey = stack.of<std::uint8_t>(
      [&](std::size_t element, auto, auto) { return clamped(rounded(element) * scale, 255); });
  return fmt::format("P5\n{} {}\n# pixels scaled by {:g}\n255\n", stack.width(), stack.height(),
                     scale)
      .append(bytes_of(grey));
}

std::string IntegerImages::png() const {
  // White up to the weakest tenth of the pixels, or eight decades below the peak if that is higher.
  std::vector<double> sorted(photons_.begin(), photons_.end());
  const auto tenth = sorted.begin() + std::ssize(sorted) / 10;
  std::nth_element(sorted.begin(), tenth, sorted.end());
  const double peak = *std::max_element(tenth, sorted.end());
  const double white = std::min(std::max(*tenth, 1e-8 * peak), peak / 2);

  const PanelStack stack(detector_);
  const std::vector<std::uint8_t> grey = stack.of<std::uint8_t>(
      [&](std::size_t element, auto, auto) {
        return 255 -
               clamped(255 * std::log(photons_[element] / white) / std::log(peak / white), 255);
      },
      255);
  return encode_png(grey, stack.width(), stack.height());
}

}  // namespace braggbench
