#include "service/work/shown_tables.hpp"

#include "formats/refl_table.hpp"
#include "formats/text/text_table.hpp"

namespace braggbench::service {

ShownTable::ShownTable(const std::filesystem::path& file, FrameSeries& series)
    : name_(file.filename()) {
  const std::size_t panel_count = series.stretch(0, 1).frames.layout.panels.size();
  if (file.extension() == ".refl") {
    read_reflections(read_file(file), series, panel_count);
  } else {
    read_text(read_file(file), series, panel_count);
  }
}

void ShownTable::read_text(const InputFile& file, const FrameSeries& series,
                           std::size_t panel_count) {
  constexpr double kAbsent = -1e30;
  const auto optional = [](std::vector<std::string_view> names, std::string_view filling) {
    return TableColumn{std::move(names), {}, filling, /*is_only_named=*/true};
  };
  TextTable table(file, "x y",
                  {{{"x", "xpx", "fs", "fspx"}},
                   {{"y", "ypx", "ss", "sspx"}},
                   optional({"panel"}, "0"),
                   optional({"frame"}, "-1e30"),
                   optional({"lattice", "experiment"}, "-1e30"),
                   optional({"z"}, "-1e30")});
  for (auto row = table.next_row(2, 6); !row.empty(); row = table.next_row(2, 6)) {
    const auto cell = [&](std::size_t column) {
      return column < row.size() && row[column] != kAbsent ? std::optional(row[column])
                                                           : std::nullopt;
    };
    const auto whole = [&](double value, const char* name, double least, double most) {
      if (value != std::floor(value) || value < least || value > most)
        table.reject_row(fmt::format("the frames have no {} {:g}", name, value));
      return static_cast<std::uint32_t>(value);
    };
    Mark mark{whole(cell(2).value_or(0), "panel", 0, static_cast<double>(panel_count) - 1),
              row[0],
              row[1],
              cell(5),
              {},
              {}};
    if (const auto frame = cell(3)) {
      mark.frame = whole(*frame, "frame", 1, static_cast<double>(series.size())) - 1;
    } else if (const auto id = cell(4)) {
      mark.capture = series.captures().holder_of(
          static_cast<std::int32_t>(whole(*id, "experiment", 0, INT32_MAX)), "",
          mark.z.value_or(0.5));
      if (!mark.capture)
        table.reject_row(fmt::format(
            "the frames have no experiment {:g}; view the table with its own .expt file", *id));
    }
    marks_.push_back(mark);
  }
}

void ShownTable::read_reflections(const InputFile& file, const FrameSeries& series,
                                  std::size_t panel_count) {
  const ReflTable table = read_refl(file);
  if (table.row_count == 0) return;
  const auto points = table.values<refl::Triple>(
      table.columns.contains("xyzobs.px.value") ? "xyzobs.px.value" : "xyzcal.px");
  const auto panels = table.values<std::uint64_t>("panel");
  const std::vector<std::optional<std::size_t>> holders =
      expt::holders_of(table, points, series.captures());
  for (std::size_t row = 0; row < points.size(); ++row) {
    if (holders[row] && panels[row] < panel_count)
      marks_.push_back({static_cast<std::uint32_t>(panels[row]),
                        points[row][0],
                        points[row][1],
                        points[row][2],
                        holders[row],
                        {}});
  }
  if (marks_.empty())
    reject("{} holds the spots of other experiments; view it with its own .expt file",
           table.source);
}

Json ShownTable::marks_on(std::uint64_t frame, const Stretch& stretch, std::size_t capture) const {
  const expt::Capture& shown = *stretch.captures[0];
  const double z = shown.first_z + stretch.first_in_capture;
  Json places = Json::array();
  for (const Mark& mark : marks_) {
    const bool is_here = mark.frame
                             ? mark.frame == frame
                             : mark.capture.value_or(capture) == capture &&
                                   (!shown.experiment.scan || std::floor(mark.z.value_or(z)) == z);
    if (is_here) places.push_back({mark.panel, mark.x, mark.y});
  }
  return places;
}

}  // namespace braggbench::service
