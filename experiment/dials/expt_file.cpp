#include "experiment/dials/expt_file.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "experiment/dials/expt_detector.hpp"
#include "experiment/dials/expt_scan.hpp"
#include "experiment/structure/hall_symbol.hpp"
#include "support/units.hpp"

namespace braggbench::expt {
namespace {

namespace fs = std::filesystem;

bool read_is_x_ray(const JsonNode& beam) {
  const std::string probe = beam.has("probe") ? beam["probe"].text() : "x-ray";
  if (probe != "x-ray" && probe != "electron" && probe != "neutron")
    beam["probe"].reject_value(fmt::format("is '{}', not x-ray, electron or neutron", probe));
  return probe == "x-ray";
}

Beam read_beam(const JsonNode& node) {
  if (node.has("__id__") && node["__id__"].text() == "polychromatic")
    node.reject_value("is polychromatic, which is not supported");
  // `direction` points at the source. Where the polarisation is missing, DIALS takes these values.
  Beam beam{-read_direction(node["direction"]) / node["wavelength"].positive(), Vector3d::UnitY(),
            0.999, read_is_x_ray(node)};
  if (node.has("polarization_normal"))
    beam.polarization_normal = read_direction(node["polarization_normal"]);
  if (node.has("polarization_fraction")) {
    beam.polarization_fraction = node["polarization_fraction"].not_negative();
    if (beam.polarization_fraction > 1) node["polarization_fraction"].reject_value("is above 1");
  }
  return beam;
}

Crystal read_crystal(const JsonNode& node) {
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
  const auto stored = [&](const char* key) { return node.has(key) ? node[key].number() : NAN; };
  crystal.half_mosaicity_rad =
      widths.half_mosaicity_deg ? *widths.half_mosaicity_deg : stored("ML_half_mosaicity_deg");
  crystal.half_mosaicity_rad /= kDegreesPerRadian;
  crystal.domain_size_A =
      widths.domain_size_A ? *widths.domain_size_A : stored("ML_domain_size_ang");
  if (crystal.domain_size_A <= 0)
    node.reject_value("needs an ML_domain_size_ang above 0; give --domain-size");
}

enum class Omitted { nothing, images, crystals };

JsonNode root_of(const InputFile& file) {
  const std::string ending = file.path.extension();
  if (ending == ".refl" || ending == ".h5" || ending == ".nxs" || ending == ".cbf")
    reject("{} is not a DIALS experiment list; give the .expt file", file.path.string());
  return JsonNode(file);
}

class ExperimentReader {
 public:
  ExperimentReader(const InputFile& file, Omitted omitted, const SpotWidths& widths,
                   InputContext& context)
      : root_(root_of(file)),
        folder_(file.path.parent_path()),
        omitted_(omitted),
        widths_(widths),
        context_(context) {
    if (!root_.has("__id__") || root_["__id__"].text() != "ExperimentList")
      root_.reject_value("is not a DIALS experiment list");
  }

  [[nodiscard]] std::vector<JsonNode> entries() const { return root_["experiment"].items(); }

  Experiment read(const JsonNode& entry, std::uint32_t lattice) {
    const bool has_crystal = omitted_ != Omitted::crystals;
    Experiment experiment{
        lattice,
        read_beam(model(entry, "beam")),
        detector_of(entry),
        has_crystal ? read_crystal(model(entry, "crystal")) : Crystal{Matrix3d::Identity(), "P 1"},
        {},
        {}};
    std::optional<ImageRange> range;
    std::vector<double> oscillation_deg{0, 0};
    if (entry.has("scan")) {
      range = read_image_range(model(entry, "scan"));
      oscillation_deg = read_oscillation(model(entry, "scan"), range->count);
    }
    if (omitted_ == Omitted::images) {
      experiment.images.resize(range ? range->count : 1);
    } else {
      const JsonNode imageset = model(entry, "imageset");
      if (!has_crystal && !range && imageset.has("images"))
        range = ImageRange{1, std::ssize(imageset["images"].items())};
      experiment.images = read_images(imageset, range, folder_);
    }

    if (oscillation_deg[1] == 0) {  // DIALS gives a still's crystal in the laboratory
      if (!has_crystal) return experiment;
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
    experiment.crystal.direct_A *= (goniometer.setting * goniometer.fixed).inverse();
    Scan& scan = experiment.scan.emplace(Scan{
        (goniometer.setting * goniometer.axis).normalized(), oscillation_deg[0] / kDegreesPerRadian,
        oscillation_deg[1] / kDegreesPerRadian, range->first});
    if (has_crystal) {
      scan.points = read_scan_points(model(entry, "crystal"), model(entry, "beam"),
                                     model(entry, "goniometer"), experiment);
    }
    if (entry.has("identifier"))
      scan.valid_ranges =
          read_valid_ranges(model(entry, "scan"), entry["identifier"].text(), *range);
    if (widths_.sigma_m_deg) {
      scan.sigma_m_rad = *widths_.sigma_m_deg / kDegreesPerRadian;
    } else if (has_crystal && entry.has("profile")) {
      read_rocking_width(model(entry, "profile"), range->count, scan);
      scan.has_profile = !std::isnan(scan.sigma_m_rad);
    }
    return experiment;
  }

 private:
  using MapNames = std::pair<std::string, std::string>;  // of dx and dy

  [[nodiscard]] static std::size_t position(const JsonNode& entry, const std::string& kind) {
    return entry[kind].integer(0, INT32_MAX);
  }

  [[nodiscard]] JsonNode model(const JsonNode& entry, const std::string& kind) const {
    const std::size_t wanted = position(entry, kind);
    return root_[kind].item(wanted);
  }

  std::shared_ptr<const Detector> detector_of(const JsonNode& entry) {
    const bool has_imageset = omitted_ != Omitted::images || entry.has("imageset");
    const JsonNode imageset = has_imageset ? model(entry, "imageset") : entry;
    const auto name = [&](const char* key) {
      return imageset.has(key) ? imageset[key].text() : "";
    };
    const MapNames maps{name("dx"), name("dy")};
    if (!distortions_.contains(maps))
      distortions_[maps] = read_distortions(imageset, folder_, context_);
    std::shared_ptr<const Detector>& detector = detectors_[{position(entry, "detector"), maps}];
    if (!detector)
      detector =
          std::make_shared<Detector>(read_detector(model(entry, "detector"), distortions_[maps]));
    return detector;
  }

  JsonNode root_;
  fs::path folder_;
  Omitted omitted_;
  SpotWidths widths_;
  InputContext& context_;
  std::map<MapNames, Distortions> distortions_;
  std::map<std::pair<std::size_t, MapNames>, std::shared_ptr<const Detector>> detectors_;
};

std::vector<Experiment> read_lattices(const InputFile& file, Omitted omitted,
                                      const SpotWidths& widths, InputContext& context) {
  ExperimentReader reader(file, omitted, widths, context);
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

}  // namespace

double Scan::sigma_m_rad_at(double z) const {
  if (sigma_m_by_frame_rad.empty()) return sigma_m_rad;
  const double last = static_cast<double>(sigma_m_by_frame_rad.size() - 1);
  return sigma_m_by_frame_rad[static_cast<std::size_t>(std::clamp(z, 0.0, last))];
}

Pose Experiment::pose_at(double z) const {
  if (!scan) return {crystal.direct_A, beam.s0_per_A, Vector3d::Zero()};
  Pose pose{crystal.direct_A, beam.s0_per_A, scan->axis};
  if (!scan->points.empty()) {
    const double last = static_cast<double>(scan->points.size() - 2);
    const auto frame = static_cast<std::size_t>(std::clamp(z, 0.0, last));
    const double t = std::clamp(z - static_cast<double>(frame), 0.0, 1.0);
    const Pose& from = scan->points[frame];
    const Pose& to = scan->points[frame + 1];
    pose.direct_A = (1 - t) * from.direct_A + t * to.direct_A;
    pose.s0_per_A = std::lerp(from.s0_per_A.norm(), to.s0_per_A.norm(), t) *
                    ((1 - t) * from.s0_per_A + t * to.s0_per_A).normalized();
    pose.axis = ((1 - t) * from.axis + t * to.axis).normalized();
  }
  pose.direct_A *= turn_about(pose.axis, -scan->angle_rad(z));
  return pose;
}

std::vector<FrameRange> Experiment::valid_ranges() const {
  if (scan && !scan->valid_ranges.empty()) return scan->valid_ranges;
  return {{0, static_cast<std::uint32_t>(images.size())}};
}

std::vector<Experiment> read_experiments(const InputFile& file, const SpotWidths& widths,
                                         InputContext& context) {
  return read_lattices(file, Omitted::nothing, widths, context);
}

std::vector<Experiment> read_without_images(const InputFile& file, InputContext& context) {
  return read_lattices(file, Omitted::images, {}, context);
}

std::vector<Experiment> read_without_crystals(const InputFile& file, InputContext& context) {
  ExperimentReader reader(file, Omitted::crystals, {}, context);
  std::vector<Experiment> experiments;
  for (const JsonNode& entry : reader.entries())
    experiments.push_back(reader.read(entry, count_of(experiments)));
  return experiments;
}

}  // namespace braggbench::expt
