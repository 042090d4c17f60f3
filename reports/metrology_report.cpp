// The table and the picture of a detector's tiles.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/markup.hpp"
#include "reports/processing_page.hpp"

namespace braggbench {
namespace {

constexpr std::array kMoveNames{"x_mm", "y_mm", "z_mm", "turn_x_deg", "turn_y_deg", "turn_z_deg"};

std::string name_in_table(const RefinedTile& tile) {
  return tile.name.empty() ? "-" : printable(tile.name.substr(tile.name.rfind('/') + 1));
}

// Those in which the tiles were free to move.
std::vector<std::size_t> shown_moves(const Metrology& metrology) {
  std::array<double, 6> largest{};
  for (const RefinedTile& tile : metrology.tiles) {
    for (std::size_t n = 0; n < largest.size(); ++n)
      largest.at(n) = std::max(largest.at(n), tile.errors.at(n));
  }
  std::vector<std::size_t> shown;
  for (std::size_t n = 0; n < largest.size(); ++n) {
    const std::size_t first = n / 3 * 3;
    const double of_kind =
        std::max({largest.at(first), largest.at(first + 1), largest.at(first + 2)});
    if (largest.at(n) > (metrology.tiles.size() == 1 ? 0 : 0.1 * of_kind)) shown.push_back(n);
  }
  return shown;
}

std::array<double, 2> mean_point(const std::vector<std::array<double, 2>>& points) {
  std::array<double, 2> sum{};
  for (const auto& [x, y] : points) sum = {sum[0] + x, sum[1] + y};
  const auto count = static_cast<double>(std::max<std::size_t>(points.size(), 1));
  return {sum[0] / count, sum[1] / count};
}

// In mm, with y downwards.
std::string tile_drawing(const RefinedTile& tile, std::size_t when, double magnification,
                         double dot_mm) {
  constexpr std::size_t kMostDots = 300;
  std::string outline;
  for (std::size_t n = 0; n < tile.corners_mm.size(); ++n) {
    outline += fmt::format("{}{:.2f} {:.2f}{}", n % 4 == 0 ? 'M' : 'L', tile.corners_mm[n][0],
                           -tile.corners_mm[n][1], n % 4 == 3 ? "Z" : "");
  }
  const std::array<double, 2> centre = mean_point(tile.corners_mm);
  const auto place = [&](const std::array<double, 2>& residual_mm) {
    return fmt::format("{:.2f} {:.2f}", centre[0] + magnification * residual_mm[0],
                       -centre[1] - magnification * residual_mm[1]);
  };
  const auto& residuals = tile.residuals_mm.at(when);
  std::string dots;
  for (std::size_t n = 0; n < residuals.size(); n += 1 + residuals.size() / kMostDots)
    dots += "M" + place(residuals[n]) + "h0";
  return fmt::format(
      R"(<g><title>{0}: {1} spots</title><path class="{2}" d="{3}"/><path class="dots" stroke-width="{4:.2f}" d="{5}"/>)"
      R"(<path class="mean" d="M{6}L{7}"/><path class="centre" d="M{6}h0"/></g>)"
      "\n",
      escape_markup(tile.name), tile.spots, tile.is_refined ? "tile" : "alone", outline, dot_mm,
      dots, place({}), place(mean_point(residuals)));
}

}  // namespace

std::string tiles_text(const Metrology& metrology) {
  const std::vector<std::size_t> shown = shown_moves(metrology);
  std::size_t width = 4;
  for (const RefinedTile& tile : metrology.tiles)
    width = std::max(width, name_in_table(tile).size());
  std::string text = fmt::format("tile {:<{}} {:>6}", "name", width, "spots");
  for (const std::size_t n : shown) text += fmt::format(" {:>18}", kMoveNames.at(n));
  for (const RefinedTile& tile : metrology.tiles) {
    text += fmt::format("\n{:<4} {:<{}} {:>6}", &tile - metrology.tiles.data(), name_in_table(tile),
                        width, tile.spots);
    if (!tile.is_refined) text += "  too few spots; left alone";
    for (const std::size_t n : shown) {
      if (tile.is_refined)
        text += fmt::format(" {:>+8.4f} +- {:.4f}", tile.moves.at(n), tile.errors.at(n));
    }
  }
  return text +
         fmt::format(
             "\n{} of {} spots of {} crystals: their rmsd fell from {:.1f} to {:.1f} micrometres\n",
             metrology.used_spots, metrology.indexed_spots, metrology.crystals,
             1000 * metrology.rmsd_mm[0], 1000 * metrology.rmsd_mm[1]);
}

std::string tiles_tsv(const Metrology& metrology) {
  std::string text = fmt::format("tile\tspots\trefined\t{}\terror_{}\n",
                                 fmt::join(kMoveNames, "\t"), fmt::join(kMoveNames, "\terror_"));
  for (const RefinedTile& tile : metrology.tiles) {
    std::array<double, 6> errors = tile.errors;
    if (!tile.is_refined) errors.fill(NAN);
    text +=
        fmt::format("{}\t{}\t{:d}\t{:.6g}\t{:.6g}\n", &tile - metrology.tiles.data(), tile.spots,
                    tile.is_refined, fmt::join(tile.moves, "\t"), fmt::join(errors, "\t"));
  }
  return text;
}

std::string residuals_svg(const Metrology& metrology) {
  std::array<double, 2> least{INFINITY, INFINITY};
  std::array<double, 2> most{-INFINITY, -INFINITY};
  for (const RefinedTile& tile : metrology.tiles) {
    for (const auto& [x, y] : tile.corners_mm) {
      least = {std::min(least[0], x), std::min(least[1], y)};
      most = {std::max(most[0], x), std::max(most[1], y)};
    }
  }
  const double side_mm = 1.06 * std::max(most[0] - least[0], most[1] - least[1]);
  const double tile_mm = side_mm / std::sqrt(static_cast<double>(metrology.tiles.size()));
  const double magnification =
      std::max(std::round(0.2 * tile_mm / std::max(metrology.rmsd_mm[0], 1e-3)), 1.0);
  std::array<std::string, 2> drawings;
  for (const std::size_t when : {0, 1}) {
    for (const RefinedTile& tile : metrology.tiles)
      drawings.at(when) += tile_drawing(tile, when, magnification, side_mm / 330);
  }
  const std::string view =
      fmt::format("{:.2f} {:.2f} {:.2f} {:.2f}", (least[0] + most[0] - side_mm) / 2,
                  (-least[1] - most[1] - side_mm) / 2, side_mm, side_mm);
  return html::filled("residuals.svg", fmt::arg("view", view), fmt::arg("before", drawings[0]),
                      fmt::arg("after", drawings[1]),
                      fmt::arg("rmsd_before", 1000 * metrology.rmsd_mm[0]),
                      fmt::arg("rmsd_after", 1000 * metrology.rmsd_mm[1]),
                      fmt::arg("magnification", magnification));
}

}  // namespace braggbench
