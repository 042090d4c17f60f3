#include "experiment/headers/frame_header.hpp"

#include "experiment/headers/header_parts.hpp"
#include "formats/text/text_table.hpp"
#include "support/units.hpp"

namespace braggbench::expt {
namespace {

// Shorter ones are those of electrons, and longer ones a mistake of the unit.
constexpr double kShortestWavelengthA = 0.1;
constexpr double kLongestWavelengthA = 8;

// The logarithm of mu, by that of the energy.
using AttenuationCurve = std::vector<std::pair<double, double>>;

std::map<std::string, AttenuationCurve> read_attenuation_table() {
  TextTable table(read_file(installation_root() / "share/braggbench/tables/attenuation.tsv"),
                  "material, eV and mu");
  std::map<std::string, AttenuationCurve> curves;
  std::string material;
  for (auto row = table.next_labelled_row(material, 2); !row.empty();
       row = table.next_labelled_row(material, 2)) {
    curves[material].emplace_back(std::log(row[0]), std::log(row[1]));
  }
  return curves;
}

double attenuation_per_mm(const std::string& material, double wavelength_A) {
  static const std::map<std::string, AttenuationCurve> curves = read_attenuation_table();
  const AttenuationCurve& curve = curves.at(material);
  const double log_energy = std::log(kElectronVoltAngstrom / wavelength_A);
  const auto above = std::partition_point(curve.begin() + 1, curve.end() - 1,
                                          [&](const auto& row) { return row.first <= log_energy; });
  const auto below = above - 1;
  return std::exp(std::lerp(below->second, above->second,
                            (log_energy - below->first) / (above->first - below->first)));
}

FrameHeader read_by_format(const std::filesystem::path& path, const FrameFile& file) {
  if (!file.smv_header().empty()) return read_smv_geometry(file);
  if (file.cif_header().empty()) return read_nxmx(path, file);
  const bool has_axes = file.cif_header().find("_array_structure_list_axis.") != std::string::npos;
  return has_axes ? read_img_cif(file) : read_mini_cbf(file);
}

double wavelength_at(const FrameHeader& header, std::uint32_t frame) {
  const double wavelength_A = header.wavelengths_A.at(header.wavelengths_A.size() == 1 ? 0 : frame);
  if (wavelength_A >= kShortestWavelengthA && wavelength_A <= kLongestWavelengthA)
    return wavelength_A;
  distrust("its wavelength of {:g} angstrom is not that of hard X-rays", wavelength_A);
}

}  // namespace

// DIALS too gives every beam this polarisation, whatever the header says.
Json FrameHeader::beam_at(std::uint32_t frame) const {
  return {{"__id__", "monochromatic"},
          {"direction", {0.0, 0.0, 1.0}},
          {"wavelength", wavelength_at(*this, frame)},
          {"divergence", 0.0},
          {"sigma_divergence", 0.0},
          {"polarization_normal", {0.0, 1.0, 0.0}},
          {"polarization_fraction", 0.999}};
}

Json FrameHeader::detector_at(std::uint32_t frame) const {
  Json model = detector;
  if (sensor.material.empty()) return model;
  const double wavelength_A = wavelength_at(*this, frame);
  for (Json& panel : model["panels"]) {
    panel["material"] = sensor.material;
    panel["thickness"] = sensor.thickness_mm;
    panel["mu"] = attenuation_per_mm(sensor.material, wavelength_A);
    panel["px_mm_strategy"]["type"] = "ParallaxCorrectedPxMmStrategy";
  }
  return model;
}

FrameHeader read_frame_header(const std::filesystem::path& path, const FrameFile& file) {
  try {
    FrameHeader header = read_by_format(path, file);
    header.frame_count = file.frame_count();
    if (header.wavelengths_A.size() == 1) wavelength_at(header, 0);
    return header;
  } catch (const UntrustedHeader& error) {
    distrust(
        "{} does not describe its experiment: {}. Give an .expt file, as dials.import makes it",
        path.string(), error.what());
  }
}

}  // namespace braggbench::expt
