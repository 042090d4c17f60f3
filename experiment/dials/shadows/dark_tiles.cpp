#include "experiment/dials/shadows/dark_tiles.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include "experiment/dials/shadows/arms.hpp"
#include "experiment/dials/shadows/tiles.hpp"

namespace braggbench::shadows {
namespace {

// Shares of the expected background. Real ones vary smoothly round a ring, down to about a half.
constexpr double kDeep = 0.45;
constexpr double kDim = 0.65;
constexpr double kPenumbra = 0.8;
constexpr double kEdge = 0.7;  // of the light beside it

// Spots whose tails make the background rough leave dim patches between them. A shadow must then be
// darker by a further factor. On a yet rougher frame the tails are all the background there is.
constexpr double kSmooth = 0.88;
constexpr double kDarkerIfRough = 0.5;
constexpr double kRoughestBackground = 1.35;

std::array<Place, 4> four_round(Place middle, int distance) {
  const auto [x, y] = middle;
  return {{{x - distance, y}, {x + distance, y}, {x, y - distance}, {x, y + distance}}};
}

// The median difference between lit squares that lie close, in standard deviations. It is 0.7 on a
// true background, and above 1 where there are only the tails and fringes of spots.
double roughness_of(const Tiling& tiling, std::span<const PhotonTable> tables) {
  const int step = 1 + static_cast<int>(std::sqrt(tiling.tiles().size()) / 64);
  std::vector<double> differences;
  for (std::size_t number = 0; number < tables.size(); ++number) {
    const PhotonTable& table = tables[number];
    for (int y = 0; y < tiling.panels()[number].rows; y += step) {
      for (int x = 0; x < tiling.panels()[number].columns; x += step) {
        const int reach = table.telling_reach({x, y}, 6);
        const int apart = 2 * (2 * reach + 1);
        const Photons one = table.square({x, y}, reach);
        for (const Place place : {Place{x + apart, y}, Place{x, y + apart}}) {
          const Photons other = table.square(place, reach);
          if (one.expected < 3 || other.expected < 3) continue;
          if (one.is_below(kPenumbra) && other.is_below(kPenumbra)) continue;
          const double a = one.seen / one.expected;
          const double b = other.seen / other.expected;
          const double poisson = std::max(0.0, a + b) / 2 * (1 / one.expected + 1 / other.expected);
          differences.push_back(std::abs(a - b) / std::sqrt(poisson + 0.1 * 0.1));
        }
      }
    }
  }
  return differences.empty() ? std::numeric_limits<double>::infinity()
                             : quantile_of(differences, 0.5);
}

class PanelSearch {
 public:
  enum State : std::uint8_t { lit = 0, shadow = 1, dim = 2 };

  PanelSearch(const TiledPanel& panel, const PhotonTable& table, std::span<std::uint8_t> states)
      : panel_(panel), table_(table), states_(states) {}

  // A connected dim region is a shadow if it is deep anywhere, or has an edge.
  void mark_shadows(double darker) {
    for (const int reach : kReaches) {
      const int half_step = reach / 2;
      for (int y = 0; y < panel_.rows + half_step; y += 2 * half_step + 1) {
        table_.for_each_square({0, y}, panel_.columns + half_step, 2 * half_step + 1, reach,
                               [&](Place middle, const Photons& square) {
                                 if (square.is_surely_below(kPenumbra, 3) && square.is_below(kDim))
                                   mark_middle(middle, reach,
                                               state_of(middle, reach, square, darker));
                               });
      }
    }
    grow(INT32_MAX, [&](Place place) { return states_[panel_.tile(place)] == dim; });
    const auto own = states_.subspan(panel_.first_tile, panel_.columns * panel_.rows);
    std::replace(own.begin(), own.end(), dim, lit);
  }

  void add_penumbra() {
    constexpr int kWidestPenumbra = 6;  // in tiles
    grow(kWidestPenumbra, [&](Place place) {
      return table_.square(place, table_.telling_reach(place)).is_below(kPenumbra);
    });
  }

  // The fewer the photons, the less sure is the edge.
  void add_margin() {
    for (const Place place : rim()) {
      const bool is_measured = table_.square(place, 2).expected > 1e-3;
      const int margin = 1 + (is_measured ? table_.telling_reach(place) / 2 : 0);
      for_each_within(margin, place, [&](Place near) { states_[panel_.tile(near)] = shadow; });
    }
  }

 private:
  template <class Visit>
  void for_each_within(int reach, Place middle, const Visit& visit) {
    for (int y = middle.y - reach; y <= middle.y + reach; ++y) {
      for (int x = middle.x - reach; x <= middle.x + reach; ++x) {
        if (is_open({x, y})) visit(Place{x, y});
      }
    }
  }

  [[nodiscard]] State state_of(Place middle, int reach, const Photons& square,
                               double darker) const {
    if (square.is_surely_below(darker * kDeep)) return shadow;
    for (const Place place : four_round(middle, 2 * reach + 3)) {
      const Photons side = table_.square(place, reach);
      if (2 * side.expected > square.expected && !side.is_below(kPenumbra) &&
          square.is_surely_below(darker * kEdge * std::min(1.1, side.seen / side.expected))) {
        return shadow;
      }
    }
    return dim;
  }

  // Only the middle of a square counts, and only where smaller squares do not show light, so that
  // a large one does not widen a shadow.
  void mark_middle(Place middle, int reach, State state) {
    for_each_within(reach / 2, middle, [&](Place place) {
      if (table_.square(place, std::min(reach, table_.telling_reach(place))).is_below(kDim))
        states_[panel_.tile(place)] = state;
    });
  }

  template <class Test>
  void grow(int steps, const Test& belongs) {
    std::vector<Place> front = rim();
    for (int step = 0; step < steps && !front.empty(); ++step) {
      for (const Place from : std::exchange(front, {})) {
        for (const Place place : four_round(from, 1)) {
          if (!is_open(place) || !belongs(place)) continue;
          states_[panel_.tile(place)] = shadow;
          front.push_back(place);
        }
      }
    }
  }

  // On the panel, and not yet in a shadow.
  [[nodiscard]] bool is_open(Place place) const {
    return panel_.holds(place) && states_[panel_.tile(place)] != shadow;
  }

  // The tiles in shadow that have an open neighbour.
  [[nodiscard]] std::vector<Place> rim() const {
    std::vector<Place> places;
    const auto own = states_.subspan(panel_.first_tile, panel_.columns * panel_.rows);
    const std::string_view marks(reinterpret_cast<const char*>(own.data()), own.size());
    for (std::size_t n = marks.find(shadow); n < marks.size(); n = marks.find(shadow, n + 1)) {
      const Place dark{static_cast<int>(n % panel_.columns), static_cast<int>(n / panel_.columns)};
      if (std::ranges::any_of(four_round(dark, 1), [&](Place place) { return is_open(place); }))
        places.push_back(dark);
    }
    return places;
  }

  const TiledPanel& panel_;
  const PhotonTable& table_;
  std::span<std::uint8_t> states_;
};

}  // namespace

std::optional<std::vector<std::uint8_t>> find_dark_tiles(
    const Tiling& tiling, std::span<const TileBackground> backgrounds, Search search) {
  std::vector<PhotonTable> tables;
  tables.reserve(tiling.panels().size());
  for (const TiledPanel& panel : tiling.panels()) tables.emplace_back(panel, backgrounds);
  const double roughness = roughness_of(tiling, tables);
  if (roughness > kRoughestBackground) return std::nullopt;
  const double darker = roughness > kSmooth ? kDarkerIfRough : 1;

  std::vector<std::uint8_t> dark(backgrounds.size());
  std::vector<std::uint8_t> in_arms(backgrounds.size());
  for (std::size_t number = 0; number < tables.size(); ++number) {
    const TiledPanel& panel = tiling.panels()[number];
    const PhotonTable& table = tables[number];
    PanelSearch shadows(panel, table, dark);
    shadows.mark_shadows(darker);
    shadows.add_penumbra();
    shadows.add_margin();
    if (search == Search::without_arms) continue;

    // A strip would look dim wherever it passed through a shadow.
    const PhotonTable rest(panel, backgrounds, dark);
    for (const Place place : find_arms(tiling, panel, rest, darker)) in_arms[panel.tile(place)] = 1;
    PanelSearch arms(panel, table, in_arms);
    arms.add_penumbra();
    arms.add_margin();
  }
  std::transform(dark.begin(), dark.end(), in_arms.begin(), dark.begin(), std::bit_or<>());
  return dark;
}

}  // namespace braggbench::shadows
