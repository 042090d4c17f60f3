#include "experiment/nanobragg/nexus.hpp"

#include <algorithm>
#include <array>

#include "experiment/nanobragg/nexus_experiment.hpp"
#include "formats/images/panel_stack.hpp"

namespace braggbench {
namespace {

using hdf5::Node;

// DIALS takes the first axis of a module's chain for that of the whole detector.
constexpr const char* kDetectorOrigin = "/entry/instrument/detector/transformations/origin";

struct DescribedSensor {
  const char* material;
  double thickness_m;
};

// Readers need a material, where the simulation has only a length. Without a thickness our sensor
// stops every photon at its surface, which DIALS cannot be told. One nanometre makes its parallax
// correction vanish, but its efficiency grow as 1 / cos of the incidence. A sweep is made for its
// intensities, so there the sensor is as opaque as DIALS allows.
DescribedSensor sensor_for_readers(const ExposureFacts& facts, bool is_sweep) {
  if (facts.sensor_thickness_m > 0) return {"Silicon", std::max(facts.sensor_thickness_m, 1e-9)};
  return is_sweep ? DescribedSensor{"CdTe", 0.01} : DescribedSensor{"Silicon", 1e-9};
}

Node add_group(const Node& parent, const std::string& name, const std::string& nexus_class) {
  return parent.add_group(name).set("NX_class", nexus_class);
}

struct Axis {
  std::string type;
  std::string units;
  Vector3d direction;
  std::string depends_on = ".";
};

void describe(const Node& node, const Axis& axis) {
  node.set("transformation_type", axis.type)
      .set("units", axis.units)
      .set("vector", axis.direction.data(), {3})
      .set("depends_on", axis.depends_on);
}

void add_module(const Node& detector, const std::string& name, const bb_panel& panel,
                std::int32_t first_row, const Matrix3d& frame) {
  const Node module = add_group(detector, name, "NXdetector_module");
  const std::array<std::int32_t, 2> origin{first_row, 0};
  const std::array size{static_cast<std::int32_t>(panel.slow_count),
                        static_cast<std::int32_t>(panel.fast_count)};
  module.add("data_origin", origin.data(), {2});
  module.add("data_size", size.data(), {2});

  const Vector3d corner_mm = 1000 * frame * Vector3d(panel.origin_m);
  describe(module.add("module_offset", corner_mm.norm()),
           {"translation", "mm", corner_mm.normalized(), kDetectorOrigin});
  const std::string offset = "/entry/instrument/detector/" + name + "/module_offset";
  const double pixel_mm = 1000 * panel.pixel_size_m;
  describe(module.add("fast_pixel_direction", pixel_mm),
           {"translation", "mm", frame * Vector3d(panel.fast), offset});
  describe(module.add("slow_pixel_direction", pixel_mm),
           {"translation", "mm", frame * Vector3d(panel.slow), offset});
}

void add_detector(const Node& instrument, DescribedSensor sensor, const Detector& detector,
                  const Matrix3d& frame) {
  const Node group = add_group(instrument, "detector", "NXdetector");
  group.add("depends_on", kDetectorOrigin);
  describe(add_group(group, "transformations", "NXtransformations").add("origin", 0.0),
           {"translation", "mm", Vector3d::UnitZ()});
  group.add("description", "simulated");
  group.add("sensor_material", sensor.material);
  group.add("sensor_thickness", 1000 * sensor.thickness_m).set("units", "mm");

  const PanelStack stack(detector);
  if (!detector.mask.empty() || stack.size() != detector.pixel_count()) {
    constexpr std::int32_t kGap = 1;
    constexpr std::int32_t kMaskedByUser = 1 << 8;
    const std::vector<std::int32_t> mask = stack.of<std::int32_t>(
        [&](std::size_t element, auto, auto) {
          return detector.mask.empty() || detector.mask[element] != 0 ? 0 : kMaskedByUser;
        },
        kGap);
    group.add("pixel_mask", mask.data(), {stack.height(), stack.width()});
  }
  std::int32_t first_row = 0;
  for (std::size_t n = 0; n < detector.panels.size(); ++n) {
    add_module(group, fmt::format("module_{:05}", n), detector.panels[n], first_row, frame);
    first_row += static_cast<std::int32_t>(detector.panels[n].slow_count);
  }
}

void describe_sample(const Node& sample, const ExposureFacts& facts, std::uint32_t frame_count,
                     const Matrix3d& frame) {
  sample.add("name", "simulated");
  if (facts.oscillation_rad == 0) {
    sample.add("depends_on", ".");
    return;
  }
  sample.add("depends_on", "/entry/sample/transformations/phi");
  const Node axes = add_group(sample, "transformations", "NXtransformations");
  std::vector<double> edges_deg(frame_count + 1);
  for (std::uint32_t n = 0; n <= frame_count; ++n)
    edges_deg[n] = kDegreesPerRadian * (facts.phi_rad + n * facts.oscillation_rad);
  describe(axes.add("phi", edges_deg.data(), {frame_count}),
           {"rotation", "deg", frame * to_vector(facts.spindle)});
  axes.add("phi_end", &edges_deg[1], {frame_count}).set("units", "deg");
}

template <class T>
std::string encode(const ExposureFacts& facts, const Detector& detector,
                   const std::vector<T>& stacked) {
  const hdf5::MemoryFile file;
  {
    const NexusGroups groups = add_nexus_experiment(file, facts, detector);
    groups.beam.add("incident_wavelength", facts.wavelength_A).set("units", "angstrom");
    const PanelStack stack(detector);
    groups.data.add("data", stacked.data(), {1, stack.height(), stack.width()});
  }
  return file.bytes();
}

}  // namespace

void require_flat_for_nexus(const Detector& detector) {
  if (detector.settings.curvature != BB_FLAT)
    reject("a NeXus file cannot describe a curved detector (-curved_det), only flat panels");
}

Matrix3d laboratory_to_nexus(const ExposureFacts& facts) {
  const Vector3d z = to_vector(facts.beam);
  const Vector3d up = to_vector(facts.polar_axis).cross(z);
  const Vector3d y = up.norm() > 1e-6 ? up.normalized() : z.unitOrthogonal();
  Matrix3d rows;
  rows << y.cross(z).transpose(), y.transpose(), z.transpose();
  return rows;
}

NexusGroups add_nexus_experiment(const Node& file, const ExposureFacts& facts,
                                 const Detector& detector,
                                 std::optional<std::uint32_t> sweep_frames) {
  file.set(kNexusVersionAttribute, &kNexusFormatVersion, {}).set("creator", "braggbench");
  const Node entry = add_group(file, "entry", "NXentry");
  entry.add("definition", "NXmx");
  // A fixed time, so that the same flags give the same file.
  entry.add("start_time", "1970-01-01T00:00:00Z");
  entry.add("end_time_estimated", "1970-01-01T00:00:00Z");
  add_group(entry, "source", "NXsource").add("name", "simulated");

  const Matrix3d frame = laboratory_to_nexus(facts);
  const Node instrument = add_group(entry, "instrument", "NXinstrument");
  instrument.add("name", "braggbench");
  add_detector(instrument, sensor_for_readers(facts, sweep_frames.has_value()), detector, frame);
  describe_sample(add_group(entry, "sample", "NXsample"), facts, sweep_frames.value_or(1), frame);
  return {entry, add_group(instrument, "beam", "NXbeam"),
          add_group(entry, "data", "NXdata").set("signal", "data")};
}

std::string encode_nexus(const ExposureFacts& facts, const Detector& detector,
                         std::span<const double> photons) {
  return encode(facts, detector,
                PanelStack(detector).of<double>(
                    [&](std::size_t element, auto, auto) { return photons[element]; }));
}

std::string encode_nexus(const ExposureFacts& facts, const Detector& detector,
                         std::span<const std::uint32_t> counts) {
  return encode(facts, detector,
                PanelStack(detector).of<std::int32_t>([&](std::size_t element, auto, auto) {
                  return std::min<std::uint32_t>(counts[element], INT32_MAX);
                }));
}

}  // namespace braggbench
