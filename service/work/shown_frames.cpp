#include "service/work/shown_frames.hpp"

#include <numbers>

#include "formats/text/text_table.hpp"
#include "reports/viewer/panel_layout.hpp"
#include "service/work/scorer.hpp"

namespace braggbench::service {
namespace {

constexpr std::uint32_t kTileDots = 256;

std::uint32_t take_whole(Parameters& parameters, const std::string& name, std::uint32_t least,
                         std::size_t most) {
  return whole_in(name, take(parameters, name).value_or(""), least,
                  static_cast<std::uint32_t>(most));
}

// Rows of floats. A dot of level n has the greatest of 2^n by 2^n pixels, so no spot is lost.
template <class ValueAt>
Json tile_of(const FrameLayout& layout, Parameters& parameters, const ValueAt& value_at) {
  const bb_frame_panel& panel =
      layout.panels[take_whole(parameters, "panel", 0, layout.panels.size() - 1)];
  const std::uint32_t level = take_whole(parameters, "level", 0, 12);
  const std::uint32_t side = kTileDots << level;
  const std::uint32_t left =
      side * take_whole(parameters, "column", 0, (panel.fast_count - 1) / side);
  const std::uint32_t top = side * take_whole(parameters, "row", 0, (panel.slow_count - 1) / side);
  const std::uint32_t width = std::min(side, panel.fast_count - left);
  const std::uint32_t height = std::min(side, panel.slow_count - top);
  const std::size_t dots_in_row = ((width - 1) >> level) + 1;
  std::vector<float> dots(dots_in_row * (((height - 1) >> level) + 1), NAN);
  for (std::uint32_t y = 0; y < height; ++y) {
    const std::uint64_t first =
        panel.first_pixel + std::uint64_t{top + y} * panel.fast_count + left;
    for (std::uint32_t x = 0; x < width; ++x) {
      float& dot = dots[(y >> level) * dots_in_row + (x >> level)];
      const float value = value_at(panel, first + x);
      dot = value > dot || std::isnan(dot) ? value : dot;
    }
  }
  return {{"body", bytes_of(dots)}, {"type", "application/octet-stream"}};
}

// Each ring is some lines, and each of those a panel and then x and y in turn.
Json rings_of(const expt::Experiment& experiment) {
  constexpr int kRings = 5;
  constexpr int kPoints = 1440;
  const Vector3d& s0_per_A = experiment.beam.s0_per_A;
  const Vector3d beam = s0_per_A.normalized();
  const double reach_per_A = expt::reach_per_A(experiment);
  Json rings = Json::array();
  for (int ring = 1; ring <= kRings; ++ring) {
    const double d_A =
        parse_number(fmt::format("{:.2g}", (kRings + 0.7) / (ring * reach_per_A))).value_or(0);
    const double angle_rad = 2 * std::asin(std::min(1.0, 1 / (2 * d_A * s0_per_A.norm())));
    const Vector3d first_ray = turn_about(beam.unitOrthogonal(), angle_rad) * beam;
    Json lines = Json::array();
    std::optional<std::uint32_t> panel;
    for (int point = 0; point <= kPoints; ++point) {
      const auto hit = experiment.detector->hit_by(
          turn_about(beam, 2 * std::numbers::pi * point / kPoints) * first_ray);
      if (hit && hit->panel != panel) lines.push_back(Json::array({hit->panel}));
      panel = hit ? std::optional(hit->panel) : std::nullopt;
      for (int axis = 0; hit && axis < 2; ++axis)
        lines.back().push_back(std::round(100 * hit->point_px[axis]) / 100);
    }
    rings.push_back({{"d", d_A}, {"lines", lines}});
  }
  return rings;
}

Json as_text(const Json& value) { return {{"body", text_of(value)}}; }

}  // namespace

ShownFrames::ShownFrames(FrameSeries& series, std::optional<double> gain,
                         const std::vector<std::string>& tables)
    : series_(series), lattices_(series, gain) {
  tables_.reserve(tables.size());
  for (const std::string& file : tables) tables_.emplace_back(file, series);
}

float ShownFrames::Loaded::value_at(const bb_frame_panel& panel, std::uint64_t element) const {
  const std::int32_t value = pixels[element];
  if (value > panel.most_trusted) return INFINITY;
  return value < panel.least_trusted
             ? NAN
             : static_cast<float>(value) / static_cast<float>(stretch.frames.unit.steps);
}

ShownFrames::Loaded& ShownFrames::load(std::uint64_t frame) {
  if (loaded_ && loaded_->number == frame) return *loaded_;
  Loaded next{frame, series_.stretch(frame, 1),
              loaded_ ? std::move(loaded_->pixels) : std::vector<std::int32_t>()};
  loaded_.reset();
  next.pixels.resize(next.stretch.frames.layout.pixel_count());
  next.stretch.frames.reader(0, next.pixels);
  return loaded_.emplace(std::move(next));
}

Json ShownFrames::describe(const Loaded& loaded) const {
  const std::vector<bb_frame_panel>& panels = loaded.stretch.frames.layout.panels;
  Json frame{{"file", loaded.image().file.filename().string()},
             {"frames", series_.size()},
             {"note", series_.doubt()},
             {"lattices", lattices_.numbers_on(loaded.image())},
             {"tables", Json::array()}};
  for (const ShownTable& table : tables_) frame["tables"].push_back(table.name());
  for (const auto& [width, height, origin, fast, slow] :
       viewer::project_panels(panels).value_or(viewer::tile_panels(panels)))
    frame["panels"].push_back(
        {width, height, fast[0], fast[1], slow[0], slow[1], origin[0], origin[1]});

  // Well above all but the brightest hundredth of the pixels, so that a background stays pale.
  std::vector<float> sample{0};
  for (const bb_frame_panel& panel : panels) {
    for (std::uint64_t n = 0; n < std::uint64_t{panel.fast_count} * panel.slow_count; n += 101) {
      const float value = loaded.value_at(panel, panel.first_pixel + n);
      if (std::isfinite(value)) sample.push_back(value);
    }
  }
  const auto bright = sample.begin() + std::ssize(sample) * 99 / 100;
  std::ranges::nth_element(sample, bright);
  frame["black"] = std::max(3.0 * *bright, 5 * loaded.stretch.frames.unit.gain);
  return frame;
}

Json ShownFrames::describe_pixel(const Loaded& loaded, Parameters& parameters) const {
  const std::vector<bb_frame_panel>& panels = loaded.stretch.frames.layout.panels;
  const std::uint32_t number = take_whole(parameters, "panel", 0, panels.size() - 1);
  const bb_frame_panel& panel = panels[number];
  const std::uint32_t x = take_whole(parameters, "x", 0, panel.fast_count - 1);
  const std::uint32_t y = take_whole(parameters, "y", 0, panel.slow_count - 1);
  const std::uint64_t element = panel.first_pixel + std::uint64_t{y} * panel.fast_count + x;
  const float value = loaded.value_at(panel, element);
  Json pixel{{"counts", std::isnan(value) ? Json("masked")
                        : std::isinf(value)
                            ? Json("overload")
                            : Json(loaded.pixels[element] / loaded.stretch.frames.unit.steps)}};
  if (!series_.doubt().empty()) return pixel;
  const expt::Hit centre{number, {x + 0.5, y + 0.5}};
  const Vector3d& s0_per_A = loaded.experiment().beam.s0_per_A;
  const Vector3d ray = loaded.experiment().detector->panels()[number].ray_to(centre.point_px);
  pixel["d"] = 1 / (s0_per_A.norm() * ray - s0_per_A).norm();
  pixel["indices"] = lattices_.indices_at(loaded.image(), centre);
  return pixel;
}

Json ShownFrames::part(const std::string& name, Parameters parameters,
                       const std::function<const WorkingPort&()>& port) {
  const std::uint64_t frame = take_whole(parameters, "frame", 1, series_.size()) - 1;
  if (name == "spots") {
    std::vector<std::int32_t> pixels;
    Json reply =
        Scorer(port(), series_, scoring_from(parameters), pixels).each_frame(frame, 1, true);
    if (reply["scores"][0].contains("error")) throw InputError(reply["scores"][0]["error"]);
    reply["body"].get_ref<std::string&>().pop_back();
    return reply;
  }
  Loaded& loaded = load(frame);
  const FrameLayout& layout = loaded.stretch.frames.layout;
  if (name == "frame") return as_text(describe(loaded));
  if (name == "pixel") return as_text(describe_pixel(loaded, parameters));
  if (name == "rings")
    return as_text(series_.doubt().empty() ? rings_of(loaded.experiment()) : Json::array());
  if (name == "predictions") return as_text(lattices_.predictions_on(loaded.image(), port()));
  if (name == "table") {
    if (tables_.empty()) reject("there is no table");
    const ShownTable& table = tables_[take_whole(parameters, "number", 0, tables_.size() - 1)];
    return as_text(table.marks_on(frame, loaded.stretch, series_.capture_of(frame)));
  }
  if (name == "tile") {
    return tile_of(layout, parameters, [&](const bb_frame_panel& panel, std::uint64_t element) {
      return loaded.value_at(panel, element);
    });
  }
  if (!loaded.uses) loaded.uses = lattices_.pixel_uses_on(loaded.image(), port());
  const std::vector<reference::PixelUse>& uses = loaded.uses.value();
  return tile_of(layout, parameters, [&](const bb_frame_panel& /*panel*/, std::uint64_t element) {
    const reference::PixelUse use = uses.empty() ? reference::PixelUse::none : uses[element];
    return use == reference::PixelUse::signal       ? 2.0F
           : use == reference::PixelUse::background ? 1.0F
                                                    : 0.0F;
  });
}

}  // namespace braggbench::service
