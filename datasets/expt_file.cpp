#include "datasets/expt_file.hpp"

#include <map>
#include <utility>

#include "datasets/expt_detector.hpp"
#include "datasets/flags.hpp"
#include "datasets/hall_symbol.hpp"
#include "datasets/limits.hpp"

namespace braggbench::expt {
namespace {

namespace fs = std::filesystem;

void refuse_scan_varying(const JsonNode& model, const std::string& key) {
  if (!model.has(key)) return;
  model.reject_value(fmt::format(
      "is scan-varying ({}), which is not supported; refine with scan_varying=False", key));
}

Beam read_beam(const JsonNode& node) {
  if (node.has("__id__") && node["__id__"].text() == "polychromatic")
    node.reject_value("is polychromatic, which is not supported");
  refuse_scan_varying(node, "s0_at_scan_points");
  // `direction` points at the source. Where the polarisation is missing, DIALS takes these values.
  Beam beam{-read_direction(node["direction"]) / node["wavelength"].positive(), Vector3d::UnitY(),
            0.999};
  if (node.has("polarization_normal"))
    beam.polarization_normal = read_direction(node["polarization_normal"]);
  if (node.has("polarization_fraction")) {
    beam.polarization_fraction = node["polarization_fraction"].not_negative();
    if (beam.polarization_fraction > 1) node["polarization_fraction"].reject_value("is above 1");
  }
  return beam;
}

Crystal read_crystal(const JsonNode& node) {
  refuse_scan_varying(node, "A_at_scan_points");
  Crystal crystal;
  for (int row = 0; row < 3; ++row)
    crystal.direct_A.row(row) = read_vector(node[std::string("real_space_") + "abc"[row]]);
  if (!(std::abs(crystal.direct_A.determinant()) > 1e-6 * crystal.direct_A.rowwise().norm().prod()))
    node.reject_value("has a cell without a volume");
  const JsonNode symbol = node["space_group_hall_symbol"];
  crystal.hall_symbol = symbol.text();
  if (!is_hall_symbol(crystal.hall_symbol))
    symbol.reject_value(fmt::format("'{}' is not a Hall symbol", crystal.hall_symbol));
  return crystal;
}

void read_mosaic_blocks(const JsonNode& node, const SpotWidths& widths, Crystal& crystal) {
  const auto value = [&](std::optional<double> given, const char* key, const char* flag) {
    if (!given && !node.has(key))
      node.reject_value(fmt::format("has no {}, which a still needs; give {}", key, flag));
    return given ? *given : node[key].number();
  };
  crystal.half_mosaicity_rad =
      value(widths.half_mosaicity_deg, "ML_half_mosaicity_deg", "--half-mosaicity") /
      kDegreesPerRadian;
  crystal.domain_size_A = value(widths.domain_size_A, "ML_domain_size_ang", "--domain-size");
  if (crystal.domain_size_A <= 0)
    node.reject_value("needs an ML_domain_size_ang above 0; give --domain-size");
}

struct Goniometer {
  Vector3d axis;
  Matrix3d datum;  // S F: it turns the crystal to where it is with the scan axis at 0
};

Matrix3d read_rotation(const JsonNode& goniometer, const std::string& key) {
  if (!goniometer.has(key)) return Matrix3d::Identity();
  Matrix3d rotation = Matrix3d(goniometer[key].of_size(9).numbers().data()).transpose();
  if (!rotation.isUnitary(1e-3) || rotation.determinant() < 0)
    goniometer[key].reject_value("is not a rotation");
  return rotation;
}

Goniometer read_goniometer(const JsonNode& node) {
  refuse_scan_varying(node, "setting_rotation_at_scan_points");
  Matrix3d fixed = Matrix3d::Identity();
  Matrix3d setting = Matrix3d::Identity();
  Vector3d axis;
  if (node.has("axes")) {  // from the crystal outwards
    const std::vector<JsonNode> axes = node["axes"].items();
    const std::vector<double> angles_deg = node["angles"].of_size(axes.size()).numbers();
    const std::size_t scanned = node["scan_axis"].integer(0, std::ssize(axes) - 1);
    axis = read_direction(axes[scanned]);
    for (std::size_t n = 0; n < axes.size(); ++n) {
      if (n == scanned) continue;
      Matrix3d& product = n < scanned ? fixed : setting;
      product = turn_about(read_direction(axes[n]), angles_deg[n] / kDegreesPerRadian) * product;
    }
  } else if (node.has("rotation_axis")) {
    axis = read_direction(node["rotation_axis"]);
    fixed = read_rotation(node, "fixed_rotation");
    setting = read_rotation(node, "setting_rotation");
  } else {
    node.reject_value("has neither axes nor a rotation_axis; no other form is supported");
  }
  return {(setting * axis).normalized(), setting * fixed};
}

ImageRange read_image_range(const JsonNode& scan) {
  const JsonNode range = scan["image_range"].of_size(2);
  const std::int64_t first = range.item(0).integer(0, INT32_MAX);
  const auto last = first + static_cast<std::int64_t>(limits::kFrames) - 1;
  return {first, range.item(1).integer(first, last) - first + 1};
}

// The start and the step, in degrees. A scan of stills has no step.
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

class ExperimentReader {
 public:
  ExperimentReader(const InputFile& file, const SpotWidths& widths)
      : root_(file), folder_(file.path.parent_path()), widths_(widths) {
    if (!root_.has("__id__") || root_["__id__"].text() != "ExperimentList")
      root_.reject_value("is not a DIALS experiment list");
  }

  [[nodiscard]] std::vector<JsonNode> entries() const { return root_["experiment"].items(); }

  Experiment read(const JsonNode& entry, std::uint32_t lattice) {
    Experiment experiment{lattice,
                          read_beam(model(entry, "beam")),
                          detector_of(entry),
                          read_crystal(model(entry, "crystal")),
                          {},
                          {}};
    std::optional<ImageRange> range;
    std::vector<double> oscillation_deg{0, 0};
    if (entry.has("scan")) {
      range = read_image_range(model(entry, "scan"));
      oscillation_deg = read_oscillation(model(entry, "scan"), range->count);
    }
    experiment.images = read_images(model(entry, "imageset"), range, folder_);

    if (oscillation_deg[1] == 0) {  // DIALS gives a still's crystal in the laboratory
      if (experiment.images.size() > 1)
        entry.reject_value("has a scan of several images that does not rotate");
      read_mosaic_blocks(model(entry, "crystal"), widths_, experiment.crystal);
      return experiment;
    }
    if (std::abs(oscillation_deg[0]) > 1e6 || std::abs(oscillation_deg[1]) > 360 ||
        std::abs(oscillation_deg[1]) < 1e-6) {
      model(entry, "scan").reject_value("has an impossible oscillation");
    }
    const Goniometer goniometer = read_goniometer(model(entry, "goniometer"));
    experiment.crystal.direct_A *= goniometer.datum.inverse();
    experiment.scan = Scan{goniometer.axis, oscillation_deg[0] / kDegreesPerRadian,
                           oscillation_deg[1] / kDegreesPerRadian, range->first,
                           sigma_m_deg(entry) / kDegreesPerRadian};
    return experiment;
  }

 private:
  [[nodiscard]] static std::size_t position(const JsonNode& entry, const std::string& kind) {
    return entry[kind].integer(0, INT32_MAX);
  }

  [[nodiscard]] JsonNode model(const JsonNode& entry, const std::string& kind) const {
    const std::size_t wanted = position(entry, kind);
    return root_[kind].item(wanted);
  }

  std::shared_ptr<const Detector> detector_of(const JsonNode& entry) {
    std::shared_ptr<const Detector>& detector = detectors_[position(entry, "detector")];
    if (!detector) detector = std::make_shared<Detector>(read_detector(model(entry, "detector")));
    return detector;
  }

  [[nodiscard]] double sigma_m_deg(const JsonNode& entry) const {
    if (widths_.sigma_m_deg) return *widths_.sigma_m_deg;
    if (!entry.has("profile") || !model(entry, "profile").has("sigma_m")) {
      entry.reject_value(
          "has no profile with the sigma_m of a sweep; give --sigma-m, or run "
          "dials.create_profile_model");
    }
    const JsonNode sigma = model(entry, "profile")["sigma_m"];
    if (sigma.is_list()) sigma.reject_value("is scan-varying, which is not supported");
    return sigma.positive();
  }

  JsonNode root_;
  fs::path folder_;
  SpotWidths widths_;
  std::map<std::size_t, std::shared_ptr<const Detector>> detectors_;
};

}  // namespace

std::vector<Experiment> read_experiments(const InputFile& file, const SpotWidths& widths,
                                         InputContext& context) {
  ExperimentReader reader(file, widths);
  const std::vector<JsonNode> entries = reader.entries();
  std::vector<Experiment> experiments;
  for (std::uint32_t lattice = 0; lattice < entries.size(); ++lattice) {
    if (entries[lattice].has("crystal"))
      experiments.push_back(reader.read(entries[lattice], lattice));
  }
  if (experiments.empty())
    reject("{} has no experiment with a crystal; index it first", file.path.string());
  if (experiments.size() < entries.size()) {
    context.warn("{}: {} of its {} experiments have no crystal, and are left out",
                 file.path.string(), entries.size() - experiments.size(), entries.size());
  }
  return experiments;
}

}  // namespace braggbench::expt
