// NXmx, whose transformations are in NeXus's frame: the beam runs along +z, and y is up.
#include <algorithm>

#include "experiment/headers/header_parts.hpp"
#include "formats/hdf5/hdf5_crash.hpp"
#include "formats/images/nexus_groups.hpp"
#include "support/limits.hpp"
#include "support/units.hpp"

namespace braggbench::expt {
namespace {

class Nxmx {
 public:
  Nxmx(const std::filesystem::path& path, const FrameFile& file)
      : contents_(path), groups_(find_nexus_groups(contents_)), file_(file) {}

  FrameHeader read() {
    if (!groups_.is_nxmx) distrust("it is not NXmx");
    FrameHeader header;
    const std::string wavelength = groups_.beam + "/incident_wavelength";
    if (contents_.has_link(wavelength + "_weights") || contents_.has_link(wavelength + "_weight"))
      distrust("it gives a spectrum in the place of a wavelength");
    header.wavelengths_A = quantities(wavelength, /*are_angles=*/false);
    for (double& length : header.wavelengths_A) length *= 1e7;
    if (header.wavelengths_A.size() != 1 && header.wavelengths_A.size() < file_.frame_count())
      distrust("it has {} wavelengths for {} frames", header.wavelengths_A.size(),
               file_.frame_count());

    std::vector<StatedPanel> panels;
    for (const DetectorModule& module : file_.modules()) panels.push_back(panel_of(module));
    if (panels.empty()) distrust("it has no NXdetector_module");
    header.detector = detector_of(panels);
    header.sensor = sensor();
    const std::string holder = groups_.sample + "/depends_on";
    read_rotation(chain_to(resolved(contents_.text(holder), holder)), header);
    return header;
  }

 private:
  // To mm or to degrees.
  static double factor_of(std::string unit, bool is_angle, const std::string& path) {
    static const std::map<std::string, double> lengths{
        {"m", 1e3},         {"meter", 1e3},    {"metre", 1e3},  {"cm", 10},       {"mm", 1},
        {"millimeter", 1},  {"millimetre", 1}, {"um", 1e-3},    {"micron", 1e-3}, {"nm", 1e-6},
        {"angstrom", 1e-7}, {"a", 1e-7},       {"\u00c5", 1e-7}};
    static const std::map<std::string, double> angles{
        {"deg", 1}, {"degree", 1}, {"rad", kDegreesPerRadian}, {"radian", kDegreesPerRadian}};
    for (char& letter : unit) letter = std::tolower(static_cast<unsigned char>(letter));
    if (unit.size() > 3 && unit.ends_with('s')) unit.pop_back();
    const std::map<std::string, double>& factors = is_angle ? angles : lengths;
    if (!factors.contains(unit)) distrust("the unit of {} is '{}'", path, unit);
    return factors.at(unit);
  }

  // Zeros need no unit.
  [[nodiscard]] std::vector<double> quantities(const std::string& path, bool are_angles) const {
    std::vector<double> values =
        contents_.numbers(path, static_cast<std::int64_t>(limits::kFrames));
    if (values.empty()) distrust("it has no {}", path);
    if (std::ranges::all_of(values, [](double value) { return value == 0; })) return values;
    const double factor = factor_of(contents_.text_attribute(path, "units"), are_angles, path);
    for (double& value : values) value *= factor;
    return values;
  }

  // Empty at the end of a chain.
  static std::string resolved(const std::string& name, const std::string& holder) {
    if (name.empty() || name == ".") return {};
    return (std::filesystem::path(holder).parent_path() / name).lexically_normal();
  }

  [[nodiscard]] Vector3d vector_of(const std::string& path, const char* name) const {
    const auto [x, y, z] = contents_.vector_attribute(path, name).value_or(std::array<double, 3>{});
    return {-x, y, -z};
  }

  [[nodiscard]] Vector3d offset_mm(const std::string& path) const {
    Vector3d offset = vector_of(path, "offset");
    if (offset.isZero(0)) return offset;
    const std::string unit = contents_.text_attribute(path, "offset_units");
    return offset *
           factor_of(unit.empty() ? contents_.text_attribute(path, "units") : unit, false, path);
  }

  // A rotation may give the angle of each frame, and those at which the frames end.
  [[nodiscard]] double step_deg(const std::string& path,
                                const std::vector<double>& starts_deg) const {
    if (starts_deg.size() == 1) {
      if (!contents_.has_link(path + "_end")) return 0;
      const std::vector<double> ends = contents_.numbers(path + "_end");
      const double unit_deg = ends.empty() || ends[0] == 0
                                  ? 1
                                  : factor_of(contents_.text_attribute(path, "units"), true, path);
      return ends.empty() || file_.frame_count() > 1 ? 0 : ends[0] * unit_deg - starts_deg[0];
    }
    const double step =
        (starts_deg.back() - starts_deg[0]) / static_cast<double>(starts_deg.size() - 1);
    // An encoder jitters while its axis stands still.
    constexpr double kJitterDeg = 1e-3;
    const auto [least, most] = std::ranges::minmax(starts_deg);
    if (most - least < kJitterDeg) return 0;
    for (std::size_t frame = 0; frame < starts_deg.size(); ++frame) {
      if (!(std::abs(starts_deg[frame] - starts_deg[0] - frame * step) <= 0.1 * std::abs(step)))
        distrust("its axis {} turns in uneven steps", path);
    }
    return step;
  }

  [[nodiscard]] AxisChain chain_to(const std::string& innermost) const {
    return chain_from(innermost, [&](const std::string& path) {
      const bool turns = contents_.text_attribute(path, "transformation_type") == "rotation";
      const std::vector<double> values = quantities(path, turns);
      return std::pair(Axis{path, turns, vector_of(path, "vector"), offset_mm(path), values[0],
                            turns ? step_deg(path, values) : values.back() - values[0],
                            contents_.text_attribute(path, "equipment_component")},
                       resolved(contents_.text_attribute(path, "depends_on"), path));
    });
  }

  [[nodiscard]] StatedPanel panel_of(const DetectorModule& module) const {
    const std::string fast = module.path + "/fast_pixel_direction";
    const std::string slow = module.path + "/slow_pixel_direction";
    StatedPanel panel{module.path,
                      chain_to(resolved(contents_.text_attribute(fast, "depends_on"), fast)),
                      offset_mm(fast).isZero(0) ? offset_mm(slow) : offset_mm(fast),
                      vector_of(fast, "vector"),
                      vector_of(slow, "vector"),
                      {quantities(fast, false)[0], quantities(slow, false)[0]},
                      {module.box.size[2], module.box.size[1]}};
    for (const Axis& axis : panel.chain) {
      if (std::abs(axis.step) > 0.01) distrust("its detector moves along {}", axis.name);
    }
    // Some EIGERs swap the sizes of their only module.
    if (file_.modules().size() == 1 && panel.size[0] == file_.shape().slow_count &&
        panel.size[1] == file_.shape().fast_count) {
      std::swap(panel.size[0], panel.size[1]);
    }
    panel.trusted_range = {number_or(groups_.detector + "/underload_value", -INT32_MAX),
                           number_or(groups_.detector + "/saturation_value", INT32_MAX)};
    panel.gain =
        1 / stated_positive(number_or(groups_.data + "/data_scale_factor", 1), "data_scale_factor");
    return panel;
  }

  [[nodiscard]] double number_or(const std::string& path, double absent) const {
    const std::vector<double> values = contents_.numbers(path, 1);
    return values.empty() ? absent : values[0];
  }

  [[nodiscard]] Sensor sensor() const {
    std::string material = contents_.text(groups_.detector + "/sensor_material");
    if (material == "Silicon") material = "Si";
    if (material != "Si" && material != "CdTe" && material != "GaAs")
      distrust("its sensor_material is '{}', and not Si, CdTe or GaAs", material);
    const double thickness_mm = quantities(groups_.detector + "/sensor_thickness", false)[0];
    // `simulate` states a nanometre for a sensor that stops every photon at its surface.
    return thickness_mm < 1e-5 ? Sensor() : Sensor{material, thickness_mm};
  }

  hdf5::Contents contents_;
  GroupPaths groups_;
  const FrameFile& file_;
};

}  // namespace

FrameHeader read_nxmx(const std::filesystem::path& path, const FrameFile& file) {
  const auto lock = hdf5::hold_library();
  const hdf5::FileBeingRead reading(path);
  try {
    FrameHeader header = Nxmx(path, file).read();
    if (header.detector["panels"].size() > 1) return header;
    const Vector3d corner_mm = to_vector(header.detector["panels"][0]["origin"]);
    if (corner_mm.head<2>().isZero(0)) distrust("its module has no offset from the beam");
    return header;
  } catch (const hdf5::Failure&) {
    reject("{} is damaged: HDF5 cannot read it", path.string());
  }
}

}  // namespace braggbench::expt
