#include "reports/viewer/sketch.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "formats/images/png.hpp"
#include "reports/viewer/panel_layout.hpp"

namespace braggbench::viewer {
namespace {

constexpr std::size_t kMostDots = 1 << 20;
constexpr int kLongestEdge = 8192;  // of a browser's canvas, in dots
constexpr double kMostWindowPixels = 384 * 384;
constexpr std::size_t kMostMarks = 20000;

std::size_t dots_along(int pixels, int bin) { return (pixels + bin - 1) / bin; }

std::size_t dots_in(const Picture::Sheet& sheet) {
  std::size_t dots = 0;
  for (const Picture::Patch& patch : sheet.patches)
    dots += dots_along(patch.width, sheet.bin) * dots_along(patch.height, sheet.bin);
  return dots;
}

Picture::Sheet whole_sheet(const std::vector<Picture::Panel>& panels) {
  Picture::Sheet sheet;
  int longest = 0;
  for (std::uint32_t number = 0; number < panels.size(); ++number) {
    sheet.patches.push_back({number, 0, 0, panels[number].width, panels[number].height});
    longest = std::max({longest, panels[number].width, panels[number].height});
  }
  sheet.bin = static_cast<int>(dots_along(longest, kLongestEdge));
  while (dots_in(sheet) > kMostDots && sheet.bin < longest) ++sheet.bin;
  return sheet;
}

// Rows that are as long as a patch's compress best.
std::string folded_png(std::vector<std::uint8_t> dots, std::size_t row_length) {
  while (dots.size() > row_length * kLongestEdge) row_length *= 2;
  const std::size_t rows = (dots.size() + row_length - 1) / row_length;
  dots.resize(rows * row_length);
  return encode_png(dots, row_length, rows);
}

// The start of `length` pixels out of `count`, with `centre` as near their middle as can be.
int start_around(double centre, int length, int count) {
  return static_cast<int>(
      std::clamp<double>(std::floor(centre - (length - 1) / 2.0), 0, count - length));
}

}  // namespace

Sketch::Sketch(std::vector<bb_frame_panel> panels) : panels_(std::move(panels)) {
  if (auto projected = project_panels(panels_)) {
    picture.panels = std::move(*projected);
  } else {
    picture.panels = tile_panels(panels_);
    picture.notes.emplace_back("The panels are too far from one plane, so they are shown in rows.");
  }
  picture.sheets.push_back(whole_sheet(picture.panels));
  if (const int bin = picture.sheets.front().bin; bin > 1) {
    picture.notes.push_back(fmt::format(
        "Outside the framed window, a dot shows the highest of {0} \u00D7 {0} pixels.", bin));
  }
}

Picture::Place Sketch::place_of(std::uint64_t element) const {
  const auto after = std::partition_point(panels_.begin(), panels_.end(), [&](const auto& panel) {
    return panel.first_pixel <= element;
  });
  const bb_frame_panel& panel = *std::prev(after);
  const std::uint64_t row = (element - panel.first_pixel) / panel.fast_count;
  const std::uint64_t column = (element - panel.first_pixel) % panel.fast_count;
  return {static_cast<std::uint32_t>(&panel - panels_.data()), column + 0.5, row + 0.5};
}

void Sketch::focus_on(const Picture::Place& place) {
  picture.focus = place;
  if (picture.sheets.front().bin > 1) open_window(place, kMostWindowPixels);
}

Elements Sketch::open_window(const Picture::Place& place, double most_pixels) {
  picture.focus = place;
  const Picture::Panel& panel = picture.panels.at(place.panel);
  const int edge = static_cast<int>(std::sqrt(std::clamp(most_pixels, 1.0, kMostWindowPixels)));
  const int width = std::min(edge, panel.width);
  const int height = std::min(edge, panel.height);
  const Picture::Patch patch{place.panel, start_around(place.x, width, panel.width),
                             start_around(place.y, height, panel.height), width, height};
  picture.sheets.push_back({1, {patch}});
  Elements elements;
  for (std::uint64_t y = patch.y; elements.size() < dots_in(picture.sheets.back()); ++y) {
    for (int x = patch.x; x < patch.x + width; ++x)
      elements.push_back(panels_[place.panel].first_pixel + y * panel.width + x);
  }
  return elements;
}

void Sketch::add_layer(unsigned panes, const LevelOf& level) {
  Picture::Layer layer{panes, {}};
  for (const Picture::Sheet& sheet : picture.sheets) layer.pngs.push_back(draw(sheet, level));
  picture.layers.push_back(std::move(layer));
}

void Sketch::add_window_layer(unsigned panes, const LevelOf& level) {
  picture.layers.push_back({panes, {"", draw(picture.sheets.at(1), level)}});
}

void Sketch::add_marks(unsigned panes, Ink ink, std::vector<Picture::Place> places) {
  std::erase_if(places, [&](const Picture::Place& place) {
    return !(place.panel < panels_.size() && std::abs(place.x) < 1e7 && std::abs(place.y) < 1e7);
  });
  if (places.empty()) return;
  if (places.size() > kMostMarks) {
    picture.notes.push_back(
        fmt::format("Of {} marks of one kind, the first {} are drawn.", places.size(), kMostMarks));
    places.resize(kMostMarks);
  }
  picture.inks.insert(ink);
  picture.marks.push_back({panes, ink, std::move(places)});
}

std::string Sketch::draw(const Picture::Sheet& sheet, const LevelOf& level) {
  std::vector<std::uint8_t> dots;
  for (const Picture::Patch& patch : sheet.patches) {
    const bb_frame_panel& panel = panels_[patch.panel];
    const std::size_t row_length = dots_along(patch.width, sheet.bin);
    for (int y = 0; y < patch.height; ++y) {
      if (y % sheet.bin == 0) dots.resize(dots.size() + row_length);
      std::uint8_t* row = &dots[dots.size() - row_length];
      const std::uint64_t first =
          panel.first_pixel + static_cast<std::uint64_t>(patch.y + y) * panel.fast_count + patch.x;
      for (int x = 0; x < patch.width; ++x)
        row[x / sheet.bin] = std::max(row[x / sheet.bin], level(first + x));
    }
  }
  if (*std::max_element(dots.begin(), dots.end()) == 0) return {};
  for (const std::uint8_t dot : dots) {
    if (dot > kGreyLevels) picture.inks.insert(static_cast<Ink>(dot));
  }
  return folded_png(std::move(dots), dots_along(sheet.patches.front().width, sheet.bin));
}

}  // namespace braggbench::viewer
