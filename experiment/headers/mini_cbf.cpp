// The header of a miniCBF file: lines such as "# Beam_xy (1261.61, 1306.96) pixels".
#include <algorithm>
#include <sstream>

#include "experiment/headers/header_parts.hpp"
#include "formats/text/text_table.hpp"

namespace braggbench::expt {
namespace {

// The goniometers of these detectors are not what their headers say. DIALS has each in its code.
constexpr std::array kMisdescribedAxes{
    "60-0100", "60-0106",  "60-0114", "60-0115",   "60-0123",   "60-0125",   "60-0126",  "60-0127",
    "60-0132", "160-0001", "XX-XXX",  "E-32-0105", "E-32-0111", "E-32-0123", "E-32-0129"};

bool holds(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

// Modules of 487 x 195 pixels lie 7 and 17 apart.
void mask_pilatus_gaps(Json& panel) {
  const auto [width, height] = panel["image_size"].get<std::array<int, 2>>();
  if ((width + 7) % 494 != 0 || (height + 17) % 212 != 0) return;
  for (int x = 487; x < width; x += 494) panel["mask"].push_back({x, 0, x + 7, height});
  for (int y = 195; y < height; y += 212) panel["mask"].push_back({0, y, width, y + 17});
}

Vector3d rotation_axis_in(const MiniHeader& lines, bool is_turning) {
  const std::string detector = lines.line("Detector");
  const std::string axis = lines.line("Oscillation_axis");
  if (holds(detector, "S/N 60-0119"))  // Diamond's I24
    return holds(axis, "FAST") ? Vector3d(-1, 0, 0) : Vector3d(0, 1, 0);
  if (!is_turning) return Vector3d::UnitX();
  for (const std::string serial : kMisdescribedAxes) {
    if (holds(detector, "S/N " + serial))
      distrust("the goniometer of the detector {} is known only to DIALS's code", serial);
  }
  if (holds(axis, "CCW") || holds(axis, "SLOW") || holds(axis, "-FAST") || axis.starts_with('Y'))
    distrust("its Oscillation_axis is '{}', which beamlines mean in different ways", axis);
  return Vector3d::UnitX();
}

}  // namespace

MiniHeader::MiniHeader(const std::string& text) {
  std::istringstream all(text);
  for (std::string line; std::getline(all, line);) {
    if (!line.starts_with("# ")) continue;
    std::ranges::replace_if(
        line,
        [](char c) {
          return holds(":=,()\r", {&c, 1});
        },
        ' ');
    std::istringstream words(line.substr(2));
    std::string key;
    std::string rest;
    std::getline(words >> key >> std::ws, rest);
    lines_.emplace(key, rest.substr(0, rest.find_last_not_of(' ') + 1));
  }
}

std::string MiniHeader::line(const std::string& key) const {
  return has(key) ? lines_.at(key) : "";
}

double MiniHeader::number(const std::string& key, std::size_t place) const {
  std::istringstream words(line(key));
  for (std::string word; words >> word;) {
    if (parse_number(word) && place-- == 0) return stated_number(word, key);
  }
  distrust("it has no {}", key);
}

void MiniHeader::describe_sensor(FrameHeader& header) const {
  for (const auto& [key, material] : {std::pair{"Silicon", "Si"}, {"CdTe", "CdTe"}}) {
    if (has(key)) header.sensor = {material, 1000 * number(key)};
  }
  Json& panels = header.detector["panels"];
  if (holds(line("Detector"), "PILATUS") && panels.size() == 1) mask_pilatus_gaps(panels[0]);
}

FrameHeader read_mini_cbf(const FrameFile& file) {
  const MiniHeader lines(file.cif_header());
  const auto positive = [&](const char* key, std::size_t place = 0) {
    return stated_positive(lines.number(key, place), key);
  };
  if (holds(lines.line("Detector"), "PILATUS 12M"))
    distrust("a PILATUS 12M is curved, and its header gives one flat panel");
  if (lines.has("Detector_2theta") && std::abs(lines.number("Detector_2theta")) > 0.01)
    distrust("its detector is swung by {}, about no stated axis", lines.line("Detector_2theta"));

  FrameHeader header;
  header.wavelengths_A = {positive("Wavelength")};
  const Vector2d pixel_mm = 1000 * Vector2d(positive("Pixel_size"), positive("Pixel_size", 1));
  const Vector2d beam_px(lines.number("Beam_xy"), lines.number("Beam_xy", 1));
  if (lines.line("Beam_xy").ends_with(" mm") || lines.line("Beam_xy").ends_with(" m"))
    distrust("its Beam_xy is not in pixels");
  const double unit_mm = lines.line("Detector_distance").ends_with("mm") ? 1 : 1000;
  StatedPanel panel = square_on(unit_mm * positive("Detector_distance"),
                                beam_px.cwiseProduct(pixel_mm), pixel_mm, file.shape());
  panel.trusted_range = {0, lines.has("Count_cutoff") ? positive("Count_cutoff") : INT32_MAX};
  header.detector = detector_of({panel});
  lines.describe_sensor(header);

  if (lines.has("Angle_increment")) header.step_deg = lines.number("Angle_increment");
  if (lines.has("Start_angle") || header.step_deg != 0)
    header.start_deg = lines.number("Start_angle");
  header.goniometer = single_axis(rotation_axis_in(lines, header.step_deg != 0));
  return header;
}

}  // namespace braggbench::expt
