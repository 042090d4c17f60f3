// The tables of imgCIF, in which the detector and the goniometer hang on chains of axes.
#include <algorithm>

#include "experiment/headers/header_parts.hpp"
#include "formats/text/cif_blocks.hpp"

namespace braggbench::expt {
namespace {

// One row of a category, by the names of its columns.
struct CifRow {
  [[nodiscard]] std::string text(const std::string& column) const {
    return values.contains(column) ? values.at(column) : "";
  }
  // 0 where it is left open.
  [[nodiscard]] double number(const std::string& column) const {
    return text(column).empty() ? 0 : stated_number(text(column), column);
  }
  [[nodiscard]] Vector3d vector(const std::string& name) const {
    return {number(name + "[1]"), number(name + "[2]"), number(name + "[3]")};
  }

  std::map<std::string, std::string> values;
};

class ImgCif {
 public:
  explicit ImgCif(const std::string& text) {
    try {
      columns_ = parse_cif(text, "its header").at(0).columns;
    } catch (const std::exception& error) {
      distrust("its header is not valid CIF: {}", error.what());
    }
    for (const CifRow& row :
         rows("axis", {"id", "type", "equipment", "equipment_component", "depends_on", "vector[1]",
                       "vector[2]", "vector[3]", "offset[1]", "offset[2]", "offset[3]"})) {
      axes_[row.text("id")] = row;
    }
    // A frame's own settings come last, and so replace those of its scan.
    for (const CifRow& row : rows("diffrn_scan_axis", {"axis_id", "angle_start", "angle_increment",
                                                       "displacement_start"})) {
      settings_[row.text("axis_id")] = {row.number("angle_start"), row.number("displacement_start"),
                                        row.number("angle_increment")};
    }
    for (const CifRow& row : rows("diffrn_scan_frame_axis", {"axis_id", "angle", "displacement"})) {
      Setting& setting = settings_[row.text("axis_id")];
      setting = {row.number("angle"), row.number("displacement"), setting.step_deg};
    }
  }

  [[nodiscard]] std::vector<CifRow> rows(const std::string& category,
                                         const std::vector<std::string>& names) const {
    std::vector<CifRow> found;
    for (const std::string& name : names) {
      const auto column = columns_.find(fmt::format("_{}_{}", category, name));
      if (column == columns_.end()) continue;
      found.resize(std::max(found.size(), column->second.size()));
      for (std::size_t n = 0; n < column->second.size(); ++n)
        found[n].values[name] = column->second[n];
    }
    return found;
  }

  [[nodiscard]] CifRow first(const std::string& category,
                             const std::vector<std::string>& names) const {
    const std::vector<CifRow> all = rows(category, names);
    return all.empty() ? CifRow() : all.front();
  }

  [[nodiscard]] AxisChain chain_to(const std::string& innermost) const {
    return chain_from(innermost, [&](const std::string& name) {
      if (!axes_.contains(name)) distrust("it names the axis {}, but does not define it", name);
      const CifRow& row = axes_.at(name);
      const Setting setting = settings_.contains(name) ? settings_.at(name) : Setting();
      const bool turns = row.text("type") == "rotation";
      return std::pair(Axis{name, turns, row.vector("vector").normalized(), row.vector("offset"),
                            turns ? setting.angle_deg : setting.displacement_mm,
                            turns ? setting.step_deg : 0, row.text("equipment_component")},
                       row.text("depends_on"));
    });
  }

  // The longest of the goniometer's.
  [[nodiscard]] AxisChain sample_chain() const {
    AxisChain longest;
    for (const auto& [name, row] : axes_) {
      if (row.text("equipment") == "source" &&
          !row.vector("vector").normalized().isApprox(Vector3d::UnitZ(), 1e-6))
        distrust("its source does not lie along z");
      if (row.text("equipment") != "goniometer") continue;
      if (AxisChain chain = chain_to(name); chain.size() > longest.size()) longest = chain;
    }
    return longest;
  }

 private:
  struct Setting {
    double angle_deg = 0;
    double displacement_mm = 0;
    double step_deg = 0;
  };

  std::map<std::string, std::vector<std::string>> columns_;
  std::map<std::string, CifRow> axes_;
  std::map<std::string, Setting> settings_;
};

// For each array or section that has axes, the rows of its fast and its slow one.
std::vector<std::array<CifRow, 2>> pixel_axes_of(const ImgCif& cif) {
  std::map<std::string, CifRow> sets;
  for (const CifRow& row :
       cif.rows("array_structure_list_axis",
                {"axis_set_id", "axis_id", "displacement", "displacement_increment"})) {
    if (!sets.emplace(row.text("axis_set_id"), row).second) distrust("its pixels lie on a spiral");
  }
  std::vector<std::array<CifRow, 2>> panels;
  std::map<std::string, std::size_t> places;
  for (CifRow row : cif.rows("array_structure_list", {"array_id", "array_section_id", "dimension",
                                                      "precedence", "direction", "axis_set_id"})) {
    if (!sets.contains(row.text("axis_set_id"))) continue;
    if (row.text("direction") == "decreasing") distrust("its pixels run against their axis");
    row.values.merge(CifRow(sets.at(row.text("axis_set_id"))).values);
    row.values["name"] =
        row.text(row.text("array_section_id").empty() ? "array_id" : "array_section_id");
    const auto [place, is_new] = places.emplace(row.text("name"), panels.size());
    if (is_new) panels.emplace_back();
    panels[place->second].at(row.number("precedence") == 1 ? 0 : 1) = row;
  }
  return panels;
}

// As in DIALS, the displacement of the first pixel is taken for that of the panel's corner.
StatedPanel panel_on(const ImgCif& cif, const std::array<CifRow, 2>& axes) {
  const std::array chains{cif.chain_to(axes[0].text("axis_id")),
                          cif.chain_to(axes[1].text("axis_id"))};
  StatedPanel panel{axes[0].text("name"), chains.at(chains[0].size() > chains[1].size() ? 0 : 1)};
  for (int n = 0; n < 2; ++n) {
    if (chains.at(n).empty() || chains.at(n).back().is_rotation)
      distrust("the array {} lacks a straight fast or slow axis", panel.name);
    const Vector3d& direction = chains.at(n).back().vector;
    const double step_mm = axes.at(n).number("displacement_increment");
    panel.pixel_mm[n] = stated_positive(std::abs(step_mm), "size of a pixel");
    (n == 0 ? panel.fast : panel.slow) = step_mm * direction;
    panel.origin_mm += axes.at(n).number("displacement") * direction;
    panel.size.at(n) =
        static_cast<std::uint64_t>(std::clamp(axes.at(n).number("dimension"), 0.0, 1e9));
  }
  const CifRow values = cif.first("array_intensities", {"gain", "overload", "undefined_value"});
  panel.trusted_range = {
      values.text("undefined_value").empty() ? 0 : values.number("undefined_value") + 1,
      values.text("overload").empty() ? INT32_MAX : values.number("overload") - 1};
  if (values.number("gain") > 0) panel.gain = values.number("gain");
  return panel;
}

}  // namespace

FrameHeader read_img_cif(const FrameFile& file) {
  const ImgCif cif(file.cif_header());
  std::vector<StatedPanel> panels;
  for (const std::array<CifRow, 2>& axes : pixel_axes_of(cif))
    panels.push_back(panel_on(cif, axes));
  if (panels.size() != file.shape().panels)
    distrust("it has {} panel(s), but axes for {}", file.shape().panels, panels.size());

  FrameHeader header;
  const CifRow beam = cif.first("diffrn_radiation_wavelength", {"wavelength"});
  header.wavelengths_A = {stated_number(beam.text("wavelength"), "the wavelength")};
  header.detector = detector_of(panels, /*first_is_root=*/true);
  // A CSPAD's header says nothing of its sensors, which are all alike.
  if (cif.first("diffrn_detector", {"type"}).text("type") == "CS PAD") header.sensor = {"Si", 0.5};
  MiniHeader(file.cif_header()).describe_sensor(header);
  read_rotation(cif.sample_chain(), header);
  return header;
}

}  // namespace braggbench::expt
