#include "experiment/nanobragg/sensor.hpp"

#include <algorithm>

#include "support/limits.hpp"
#include "support/seeded.hpp"

namespace braggbench {
namespace {

void set_layers(const Recipe& recipe, bb_detector& settings, InputContext& context) {
  const DetectorFlags& flags = recipe.flags.detector;
  const double default_length_m = recipe.model == Model::cctbx ? 234e-6 : flags.thickness_m;
  settings.attenuation_length_m = flags.attenuation_length_m.value_or(default_length_m);
  settings.layer_count = 1;
  if (flags.thickness_m == 0) {
    recipe.flags.warn_unused(context,
                             {"-detector_abs", "-detector_thicksteps", "-oversample_thick"},
                             "without -detector_thick");
    return;
  }
  if (settings.attenuation_length_m == 0) {
    recipe.flags.warn_unused(context, {"-detector_thick", "-detector_thicksteps"},
                             "when -detector_abs is 0 or inf");
    return;
  }
  if (recipe.model == Model::physical) {
    settings.layer_count = flags.layer_count.value_or(2);
    settings.layer_thickness_m = flags.thickness_m / settings.layer_count;
    settings.layer_depth_fraction = 0.5;
  } else {
    // Given a count, the peers put their last layer behind the sensor.
    settings.layer_count = std::max(flags.layer_count.value_or(2), 2);
    settings.layer_thickness_m =
        flags.thickness_m / (flags.layer_count ? settings.layer_count - 1 : 2);
  }
}

void add_panels(const Recipe& recipe, const DetectorFrame& frame, Detector& detector,
                InputContext& context) {
  if (recipe.panels.empty()) {
    detector.add_panel(frame.panel);
  } else {
    recipe.flags.warn_unused(
        context,
        {"-pixel", "-detsize", "-detsize_f", "-detsize_s", "-detpixels", "-detpixels_f",
         "-detpixels_s", "-distance", "-close_distance", "-Xbeam", "-Ybeam", "-Xclose", "-Yclose",
         "-ORGX", "-ORGY", "-twotheta", "-detector_rotx", "-detector_roty", "-detector_rotz"},
        "beside the case's panels");
    limits::require(static_cast<double>(recipe.panels.size()), limits::kPanels, "panels");
    for (const bb_panel& panel : recipe.panels) detector.add_panel(with_normal(panel));
  }
  limits::require(static_cast<double>(detector.pixel_count()), limits::kPixels,
                  "pixels (-detpixels, -detsize)");
}

void set_mask(const Recipe& recipe, const std::optional<SmvImage>& image, Detector& detector) {
  const DetectorFlags& flags = recipe.flags.detector;
  const bool has_region = recipe.flags.given.contains("-roi");
  if (!image && !recipe.mask && !has_region) return;
  // Several panels are stacked along the slow axis of one mask.
  if (image && (image->pixels.size() != detector.pixel_count() ||
                image->fast_count != detector.panels.front().fast_count)) {
    reject("the mask {} has {} x {} pixels, but the detector {} x {}", flags.mask_file,
           image->fast_count, image->slow_count, detector.panels.front().fast_count,
           detector.pixel_count() / detector.panels.front().fast_count);
  }
  bool region_has_pixels = false;
  detector.mask.reserve(detector.pixel_count());
  for (const bb_panel& panel : detector.panels) {
    for (std::uint32_t j = 0; j < panel.slow_count; ++j) {
      for (std::uint32_t i = 0; i < panel.fast_count; ++i) {
        const std::size_t element = detector.mask.size();
        const bool dropped = (image && image->pixels[element] == 0) ||
                             (recipe.mask && seeded_uniform(recipe.mask->seed, element, 0) <
                                                 recipe.mask->masked_fraction);
        region_has_pixels = region_has_pixels || is_in_region(flags, i, j);
        detector.mask.push_back(is_in_region(flags, i, j) && !dropped ? 1 : 0);
      }
    }
  }
  if (!region_has_pixels) reject("-roi holds no pixel of the detector");
}

}  // namespace

Detector build_detector(const Recipe& recipe, const DetectorFrame& frame,
                        const std::optional<SmvImage>& mask, InputContext& context) {
  const DetectorFlags& flags = recipe.flags.detector;
  const bool physical = recipe.model == Model::physical;
  Detector detector;
  add_panels(recipe, frame, detector, context);
  set_mask(recipe, mask, detector);

  bb_detector& settings = detector.settings;
  set_layers(recipe, settings, context);
  settings.oversample = 1;
  settings.solid_angle = physical ? BB_SOLID_ANGLE_AT_DEPTH : BB_SOLID_ANGLE_AT_SURFACE;
  if (flags.point_pixel) settings.solid_angle = BB_SOLID_ANGLE_POINT;
  if (flags.curved) {
    if (!recipe.panels.empty() && !physical) {
      reject("-curved_det on a case's own panels needs the physical model");
    }
    settings.curvature = physical ? BB_SPHERICAL : BB_TURNED_BEAM;
    settings.curvature_radius_m = frame.distance_m;
    store(frame.beam, settings.curvature_beam);
  }
  return detector;
}

void set_oversampling(Detector& detector, double oversample) {
  limits::require(oversample * oversample * detector.settings.layer_count, limits::kPointsInPixel,
                  fmt::format("sub-pixels x layers (-oversample {:.0f})", oversample));
  detector.settings.oversample = static_cast<std::uint32_t>(oversample);
}

bool is_in_region(const DetectorFlags& flags, std::int64_t i, std::int64_t j) {
  const auto [i_min, i_max, j_min, j_max] = flags.region;
  return i >= i_min && (i_max < 0 || i <= i_max) && j >= j_min && (j_max < 0 || j <= j_max);
}

}  // namespace braggbench
