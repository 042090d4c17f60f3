#include "experiment/nanobragg/detector_frame.hpp"

#include <algorithm>
#include <cmath>

#include "formats/text/text_table.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

// As in nanoBragg, the last key that ends in the name counts: XDS_ORGX sets ORGX.
void preset_from(const SmvImage& image, const std::string& file, bool is_mask, Flags& flags) {
  const auto preset = [&](std::optional<double>& flag, std::string_view name, double divisor,
                          double above = -limits::kMagnitude) {
    const auto found = std::find_if(image.header.rbegin(), image.header.rend(),
                                    [&](const auto& entry) { return entry.first.ends_with(name); });
    if (flag || found == image.header.rend()) return;
    const double value = parse_number(found->second).value_or(NAN);
    if (!(value > above && value <= limits::kMagnitude)) {
      reject("{}: {}={} is not a usable value", file, found->first, found->second);
    }
    flag = value / divisor;
  };
  DetectorFlags& detector = flags.detector;
  if (!detector.pixel_count[0]) detector.pixel_count[0] = image.fast_count;
  if (!detector.pixel_count[1]) detector.pixel_count[1] = image.slow_count;
  preset(detector.pixel_size_m, "PIXEL_SIZE", 1000, 0);
  preset(detector.distance_m, "DISTANCE", 1000, 0);
  preset(detector.close_distance_m, "CLOSE_DISTANCE", 1000, 0);
  preset(flags.beam.wavelength_A, "WAVELENGTH", 1, 0);
  preset(detector.beam_centre_m[0], "BEAM_CENTER_X", 1000);
  preset(detector.origin_pixels[0], "ORGX", 1);
  preset(detector.origin_pixels[1], "ORGY", 1);
  preset(flags.crystal.phi_rad, "PHI", kDegreesPerRadian);
  preset(flags.crystal.phi_steps_rad.range, "OSC_RANGE", kDegreesPerRadian, -1e-300);

  if (detector.beam_centre_m[1]) return;
  preset(detector.beam_centre_m[1], "BEAM_CENTER_Y", 1000);
  if (is_mask && detector.beam_centre_m[1]) {
    std::optional<double> own_pixel_size_m;
    preset(own_pixel_size_m, "PIXEL_SIZE", 1000, 0);
    detector.beam_centre_m[1] =
        own_pixel_size_m.value_or(1e-4) * image.slow_count - *detector.beam_centre_m[1];
  }
}

// A convention's axes and centre before any rotation.
struct Layout {
  Vector3d beam;
  Vector3d fast;
  Vector3d slow;
  Vector3d normal;
  Vector3d two_theta_axis;
  Vector3d polar_axis;
  Vector3d spindle;
  Pivot pivot = Pivot::beam;
  std::array<double, 2> centre_m{};  // of the pivot, along fast and slow
  std::array<double, 2> beam_centre_m{};
};

Layout custom_layout(const DetectorFlags& flags) {
  Layout layout;
  layout.beam = unit(to_vector(flags.beam), "-beam_vector");
  layout.fast = unit(to_vector(flags.fast), "-fdet_vector");
  layout.slow = unit(to_vector(flags.slow), "-sdet_vector");
  const Vector3d across = unit(layout.fast.cross(layout.slow), "-fdet_vector x -sdet_vector");
  layout.normal = to_vector(flags.normal).norm() == 1 ? to_vector(flags.normal) : across;
  layout.two_theta_axis = to_vector(flags.two_theta_axis);
  layout.polar_axis = unit(to_vector(flags.polar_axis), "-polar_vector");
  layout.spindle = unit(to_vector(flags.spindle), "-spindle_axis");
  layout.pivot = flags.pivot;
  return layout;
}

Layout layout_of(const DetectorFlags& flags, double pixel_m, const std::array<double, 2>& side_m) {
  const Vector3d x = Vector3d::UnitX();
  const Vector3d y = Vector3d::UnitY();
  const Vector3d z = Vector3d::UnitZ();
  const auto origin = [&](int axis) {
    const std::optional<double>& pixels = flags.origin_pixels[axis];
    return pixels ? (*pixels - 0.5) * pixel_m : side_m[axis] / 2;
  };
  const auto beam_centre = [&](double default_x, double default_y) {
    return std::array{flags.beam_centre_m[0].value_or(default_x),
                      flags.beam_centre_m[1].value_or(default_y)};
  };
  const std::array from_close_point = beam_centre(flags.close_point_m[0].value_or(origin(0)),
                                                  flags.close_point_m[1].value_or(origin(1)));
  switch (flags.convention) {
    case Convention::mosflm:
    case Convention::denzo: {
      const std::array given = beam_centre((side_m[1] + pixel_m) / 2, (side_m[0] + pixel_m) / 2);
      const double shift = flags.convention == Convention::mosflm ? pixel_m / 2 : 0;
      return {x, z, -y, x, -z, z, z, Pivot::beam, {given[1] + shift, given[0] + shift}, given};
    }
    case Convention::adxv: {
      const std::array given = beam_centre((side_m[0] + pixel_m) / 2, (side_m[1] - pixel_m) / 2);
      return {z, x, -y, z, -x, x, x, Pivot::beam, {given[0], side_m[1] - given[1]}, given};
    }
    case Convention::xds:
      return {z, x, y, z, x, x, x, Pivot::sample, {origin(0), origin(1)}, from_close_point};
    case Convention::dials:
      return {z, x, y, z, y, y, y, Pivot::sample, {origin(0), origin(1)}, from_close_point};
    case Convention::custom: break;
  }
  Layout layout = custom_layout(flags);
  layout.centre_m = layout.beam_centre_m = from_close_point;
  return layout;
}

void warn_of_unused_flags(const Flags& flags, InputContext& context) {
  const DetectorFlags& detector = flags.detector;
  const auto unused = [&](bool condition, std::initializer_list<std::string_view> names,
                          std::string_view why) {
    if (condition) flags.warn_unused(context, names, why);
  };
  const bool custom = detector.convention == Convention::custom;
  const bool by_origin =
      detector.convention == Convention::xds || detector.convention == Convention::dials;
  unused(!custom, {"-pivot", "-Xclose", "-Yclose"}, "outside the custom convention");
  unused(!custom,
         {"-fdet_vector", "-sdet_vector", "-odet_vector", "-beam_vector", "-polar_vector",
          "-spindle_axis", "-twotheta_axis"},
         "before a flag that chooses another convention");
  unused(true, {"-pix0_vector"}, "but to choose the custom convention");
  unused(by_origin, {"-Xbeam", "-Ybeam"}, "in the xds and dials conventions; use -ORGX and -ORGY");
  unused(!custom && !by_origin, {"-ORGX", "-ORGY"}, "in this convention; use -Xbeam and -Ybeam");
  unused(custom && detector.beam_centre_m[0], {"-Xclose", "-ORGX"}, "on the centre beside -Xbeam");
  unused(custom && detector.beam_centre_m[1], {"-Yclose", "-ORGY"}, "on the centre beside -Ybeam");
  unused(custom && detector.close_point_m[0], {"-ORGX"}, "beside -Xclose");
  unused(custom && detector.close_point_m[1], {"-ORGY"}, "beside -Yclose");
  if (custom && to_vector(detector.normal).norm() != 1) {
    context.warn("-odet_vector gives way to fast x slow, since its length is not exactly 1");
  }
  unused(detector.close_distance_m.has_value(), {"-distance"},
         "beside -close_distance or a header's CLOSE_DISTANCE");
  unused(detector.pixel_count[0].has_value(), {"-detsize_f"}, "beside a pixel count");
  unused(detector.pixel_count[1].has_value(), {"-detsize_s"}, "beside a pixel count");
  unused(detector.pixel_count[0] && detector.pixel_count[1], {"-detsize"}, "beside a pixel count");
}

}  // namespace

std::optional<SmvImage> apply_image_headers(Flags& flags, InputContext& context) {
  const std::string header_file = flags.detector.header_file;
  const std::string mask_file = flags.detector.mask_file;
  if (!header_file.empty())
    preset_from(read_smv(context.read(header_file)), header_file, false, flags);
  if (mask_file.empty()) return std::nullopt;
  SmvImage mask = read_smv(context.read(mask_file));
  preset_from(mask, mask_file, true, flags);
  return mask;
}

DetectorFrame place_detector(const Flags& flags, InputContext& context) {
  warn_of_unused_flags(flags, context);
  const DetectorFlags& detector = flags.detector;
  const double pixel_m = detector.pixel_size_m.value_or(1e-4);
  std::array<double, 2> side_m = detector.size_m;
  std::array<std::uint32_t, 2> count{};
  for (int axis = 0; axis < 2; ++axis) {
    if (const std::optional<int> given = detector.pixel_count[axis])
      side_m[axis] = *given * pixel_m;
    const double pixels = std::ceil(side_m[axis] / pixel_m - 0.5);
    if (pixels < 1) reject("the detector has no pixels: -detsize is under half of -pixel");
    limits::require(pixels, limits::kPixelsAlongPanel,
                    "pixels along a side (-detpixels, -detsize)");
    count[axis] = static_cast<std::uint32_t>(pixels);
  }

  const Layout layout = layout_of(detector, pixel_m, side_m);
  const Matrix3d tilt = turn_xyz(to_vector(detector.rotation_rad));
  const Matrix3d turn = turn_about(layout.two_theta_axis, detector.two_theta_rad) * tilt;
  const double obliquity = layout.beam.dot(tilt * layout.normal);
  if (std::abs(obliquity) < 1e-12) {
    reject(
        "the detector is edge-on to the beam: check -detector_rot*, -beam_vector and -odet_vector");
  }
  const double close_distance =
      detector.close_distance_m.value_or(std::abs(obliquity * detector.distance_m.value_or(0.1)));
  const Vector3d normal = turn * layout.normal;
  const Vector3d pivot = layout.pivot == Pivot::sample
                             ? Vector3d(close_distance * normal)
                             : Vector3d(close_distance / obliquity * layout.beam);
  const Vector3d origin =
      pivot - turn * (layout.centre_m[0] * layout.fast + layout.centre_m[1] * layout.slow);
  if (!(origin.dot(normal) > 0)) {
    reject("the detector faces away from the sample: check -twotheta and -odet_vector");
  }

  DetectorFrame frame{
      layout.beam,          layout.polar_axis, layout.spindle, {}, origin.dot(normal) / obliquity,
      layout.beam_centre_m, side_m[1]};
  store(origin, frame.panel.origin_m);
  store(turn * layout.fast, frame.panel.fast);
  store(turn * layout.slow, frame.panel.slow);
  store(normal, frame.panel.normal);
  frame.panel.pixel_size_m = pixel_m;
  frame.panel.fast_count = count[0];
  frame.panel.slow_count = count[1];
  return frame;
}

bb_panel with_normal(bb_panel panel) {
  const Vector3d fast = unit(Vector3d(panel.fast), "a panel's fast axis");
  const Vector3d slow = unit(Vector3d(panel.slow), "a panel's slow axis");
  const Vector3d normal = unit(fast.cross(slow), "a panel's fast x slow");
  const Vector3d origin(panel.origin_m);
  const double distance = normal.dot(origin);
  if (std::abs(distance) <= 1e-12 * origin.norm())
    reject("a panel's plane passes through the sample");
  store(fast, panel.fast);
  store(slow, panel.slow);
  store(std::copysign(1.0, distance) * normal, panel.normal);
  return panel;
}

}  // namespace braggbench
