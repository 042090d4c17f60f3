#include "experiment/dials/expt_scan.hpp"

#include <algorithm>

#include "experiment/dials/expt_detector.hpp"
#include "support/limits.hpp"
#include "support/units.hpp"

namespace braggbench::expt {
namespace {

// Of a model from one scan point to the next, relative to its size: a turn of about 20 degrees.
constexpr double kLargestJump = 0.5;

Matrix3d read_matrix(const JsonNode& node) {
  return Matrix3d(node.of_size(9).numbers().data()).transpose();
}

Matrix3d read_rotation(const JsonNode& node) {
  Matrix3d rotation = read_matrix(node);
  if (!rotation.isUnitary(1e-3) || rotation.determinant() < 0)
    node.reject_value("is not a rotation");
  return rotation;
}

// The columns of A are a*, b* and c*.
Matrix3d read_cell_of_a(const JsonNode& node) {
  const Matrix3d reciprocal = read_matrix(node);
  if (!(std::abs(reciprocal.determinant()) > 1e-6 * reciprocal.colwise().norm().prod()))
    node.reject_value("has a cell without a volume");
  return reciprocal.inverse();
}

Vector3d read_s0(const JsonNode& node) { return read_vector(node).norm() * read_direction(node); }

// Empty if the model is static.
template <class Read>
auto read_varying(const JsonNode& model, const std::string& key, std::size_t frame_count,
                  Read read) {
  std::vector<decltype(read(model))> values;
  if (!model.has(key)) return values;
  const JsonNode points = model[key];
  if (points.size() != frame_count + 1) {
    points.reject_value(fmt::format("has {} points, but a scan of {} images needs {}",
                                    points.size(), frame_count, frame_count + 1));
  }
  for (const JsonNode& point : points.items()) {
    const auto value = read(point);
    if (!values.empty() && !((value - values.back()).norm() < kLargestJump * value.norm()))
      point.reject_value("is too far from the point before it");
    values.push_back(value);
  }
  return values;
}

}  // namespace

Goniometer read_goniometer(const JsonNode& node) {
  Goniometer goniometer;
  if (node.has("axes")) {  // from the crystal outwards
    const std::vector<JsonNode> axes = node["axes"].items();
    const std::vector<double> angles_deg = node["angles"].of_size(axes.size()).numbers();
    const std::size_t scanned = node["scan_axis"].integer(0, std::ssize(axes) - 1);
    goniometer.axis = read_direction(axes[scanned]);
    for (std::size_t n = 0; n < axes.size(); ++n) {
      if (n == scanned) continue;
      Matrix3d& product = n < scanned ? goniometer.fixed : goniometer.setting;
      product = turn_about(read_direction(axes[n]), angles_deg[n] / kDegreesPerRadian) * product;
    }
  } else if (node.has("rotation_axis")) {
    goniometer.axis = read_direction(node["rotation_axis"]);
    if (node.has("fixed_rotation")) goniometer.fixed = read_rotation(node["fixed_rotation"]);
    if (node.has("setting_rotation")) goniometer.setting = read_rotation(node["setting_rotation"]);
  } else {
    node.reject_value("has neither axes nor a rotation_axis; no other form is supported");
  }
  return goniometer;
}

ImageRange read_image_range(const JsonNode& scan) {
  const JsonNode range = scan["image_range"].of_size(2);
  const std::int64_t first = range.item(0).integer(0, INT32_MAX);
  const auto last = first + static_cast<std::int64_t>(limits::kFrames) - 1;
  return {first, range.item(1).integer(first, last) - first + 1};
}

std::vector<double> read_oscillation(const JsonNode& scan, std::int64_t frame_count) {
  if (!scan.has("properties")) return scan["oscillation"].of_size(2).numbers();
  const JsonNode properties = scan["properties"];
  if (!properties.has("oscillation")) return {0, 0};
  const JsonNode list = properties["oscillation"];
  if (properties.has("oscillation_width"))
    return {list.item(0).number(), properties["oscillation_width"].item(0).number()};
  if (frame_count == 1) return list.of_size(2).numbers();

  const std::vector<double> starts = list.of_size(frame_count).numbers();
  const double step = (starts.back() - starts.front()) / static_cast<double>(frame_count - 1);
  for (std::size_t frame = 0; frame < starts.size(); ++frame) {
    if (std::abs(starts[frame] - starts.front() - frame * step) > 0.1 * std::abs(step))
      list.reject_value("has uneven steps, which are not supported");
  }
  return {starts.front(), step};
}

std::vector<Pose> read_scan_points(const JsonNode& crystal, const JsonNode& beam,
                                   const JsonNode& goniometer, const Experiment& sweep) {
  const std::size_t frames = sweep.images.size();
  const auto cells = read_varying(crystal, "A_at_scan_points", frames, read_cell_of_a);
  const auto beams = read_varying(beam, "s0_at_scan_points", frames, read_s0);
  const auto settings =
      read_varying(goniometer, "setting_rotation_at_scan_points", frames, read_rotation);
  if (cells.empty() && beams.empty() && settings.empty()) return {};

  // S R(axis, phi) F = R(S axis, phi) S F
  const Goniometer mount = read_goniometer(goniometer);
  const Matrix3d static_cell = sweep.crystal.direct_A * mount.setting * mount.fixed;
  std::vector<Pose> points;
  points.reserve(frames + 1);
  for (std::size_t n = 0; n <= frames; ++n) {
    const Matrix3d& setting = settings.empty() ? mount.setting : settings[n];
    points.push_back({(cells.empty() ? static_cell : cells[n]) * (setting * mount.fixed).inverse(),
                      beams.empty() ? sweep.beam.s0_per_A : beams[n],
                      (setting * mount.axis).normalized()});
  }
  return points;
}

std::vector<FrameRange> read_valid_ranges(const JsonNode& scan, const std::string& identifier,
                                          ImageRange images) {
  if (!scan.has("valid_image_ranges") || !scan["valid_image_ranges"].has(identifier)) return {};
  const JsonNode list = scan["valid_image_ranges"][identifier];
  // A scan that was sliced keeps the ranges that it had.
  const auto frame_of = [&](std::int64_t number) {
    return static_cast<std::uint32_t>(
        std::clamp<std::int64_t>(number - images.first, 0, images.count));
  };
  std::vector<FrameRange> given;
  for (const JsonNode& range : list.items()) {
    const std::int64_t first = range.of_size(2).item(0).integer(0, INT32_MAX);
    given.push_back({frame_of(first), frame_of(range.item(1).integer(first, INT32_MAX) + 1)});
  }
  std::sort(given.begin(), given.end(),
            [](FrameRange a, FrameRange b) { return a.first < b.first; });
  std::vector<FrameRange> joined;
  for (const FrameRange range : given) {
    if (!joined.empty() && range.first <= joined.back().end) {
      joined.back().end = std::max(joined.back().end, range.end);
    } else if (range.first < range.end) {
      joined.push_back(range);
    }
  }
  if (joined.empty()) list.reject_value("excludes every image of the scan");
  return joined;
}

void read_rocking_width(const JsonNode& profile, std::int64_t frame_count, Scan& scan) {
  if (!profile.has("sigma_m")) return;
  const JsonNode sigma = profile["sigma_m"];
  if (!sigma.is_list() || sigma.size() == 1) {
    scan.sigma_m_rad = (sigma.is_list() ? sigma.item(0) : sigma).positive() / kDegreesPerRadian;
    return;
  }
  scan.sigma_m_rad = 0;
  for (const JsonNode& width : sigma.of_size(frame_count).items()) {
    scan.sigma_m_by_frame_rad.push_back(width.positive() / kDegreesPerRadian);
    scan.sigma_m_rad += scan.sigma_m_by_frame_rad.back() / static_cast<double>(frame_count);
  }
}

}  // namespace braggbench::expt
