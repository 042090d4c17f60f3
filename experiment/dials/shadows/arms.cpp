#include "experiment/dials/shadows/arms.hpp"

#include <algorithm>
#include <cmath>

namespace braggbench::shadows {
namespace {

// How dim a strip must be, as a share of the darker of its two sides, and how surely.
struct ArmRule {
  double share = 0;
  double surely_below = 0;
  double sigmas = 0;
  double brightest_side = 0;  // as a share of what is expected; beyond it lies a glare
};
constexpr ArmRule kToFind{0.75, 0.9, 5.5, 1.1};
constexpr ArmRule kToFollow{0.87, 1, 4, 1.4};

// Squares side by side on the line that crosses the rings at a tile.
class Strip {
 public:
  Strip(const PhotonTable& table, Place middle, std::array<double, 2> direction, int reach)
      : table_(table),
        middle_(middle),
        direction_(direction),
        reach_(reach),
        half_(squares_in_half(table.square(middle, reach))) {}

  static constexpr double kPhotonsInHalf = 500;

  // As many as bring it to those photons, within reason.
  static int squares_in_half(const Photons& square) {
    return static_cast<int>(std::clamp(kPhotonsInHalf / std::max(square.expected, 1.0), 1.0, 16.0));
  }

  [[nodiscard]] bool is_arm(const ArmRule& rule, double darker) const {
    const Photons inner = sum(-half_, -1, 0, reach_);
    if (inner.seen > rule.share * rule.brightest_side * inner.expected) return false;
    const Photons outer = sum(1, half_, 0, reach_);
    Photons arm = table_.square(middle_, reach_);
    (arm += inner) += outer;
    if (!arm.is_surely_below(rule.brightest_side, rule.sigmas)) return false;

    double sides = rule.brightest_side;
    int missing = 0;  // in a gap, or off the panel
    for (const int aside : {-3 * reach_ - 2, 3 * reach_ + 2}) {
      const Photons side = sum(-half_, half_, aside, reach_);
      if (side.expected < arm.expected / 3)
        ++missing;
      else
        sides = std::min(sides, side.seen / side.expected);
    }
    if (missing == 2) return false;
    if (missing == 1)
      sides = std::min(1.0, rule.surely_below * sides);  // it may lie on a mere slope
    sides *= darker;

    // Both halves and the middle line must be dim, or a dark patch would spread over the strip.
    const double dim = std::min(rule.share * sides, 0.9);
    return arm.is_below(dim) && arm.is_surely_below(rule.surely_below * sides, rule.sigmas) &&
           inner.seen <= 1.1 * dim * inner.expected && outer.seen <= 1.1 * dim * outer.expected &&
           sum(-tiles_in_half(), tiles_in_half(), 0, 0).is_below(dim);
  }

  [[nodiscard]] int tiles_in_half() const { return half_ * (2 * reach_ + 1) + reach_; }

  [[nodiscard]] Place at(int along, int aside) const {
    // No strip is so long, and a cast costs far less than floor().
    constexpr int kBeyond = 4096;
    const auto nearest = [](double value) {
      return static_cast<int>(value + (kBeyond + 0.5)) - kBeyond;
    };
    return {middle_.x + nearest(along * direction_[0] - aside * direction_[1]),
            middle_.y + nearest(along * direction_[1] + aside * direction_[0])};
  }

 private:
  [[nodiscard]] Photons sum(int first_square, int last_square, int aside, int reach) const {
    Photons photons;
    for (int n = first_square; n <= last_square; ++n)
      photons += table_.square(at(n * (2 * reach + 1), aside), reach);
    return photons;
  }

  const PhotonTable& table_;
  Place middle_;
  std::array<double, 2> direction_;
  int reach_;
  int half_;
};

// With strips of one width.
std::vector<Place> find_arms_of_reach(const Tiling& tiling, const TiledPanel& panel,
                                      const PhotonTable& table, int reach, double darker) {
  std::vector<Place> arms;
  std::vector<bool> is_listed(static_cast<std::size_t>(panel.columns) * panel.rows);
  const auto add_if_arm = [&](Place middle, const ArmRule& rule) {
    const Strip strip(table, middle, tiling.across_rings(panel, middle), reach);
    if (!strip.is_arm(rule, darker)) return;
    const int length = strip.tiles_in_half() / 2 + 1;
    for (int along = -length; along <= length; ++along) {
      const Place place = strip.at(along, 0);
      if (!panel.holds(place) || is_listed[panel.tile(place) - panel.first_tile]) continue;
      is_listed[panel.tile(place) - panel.first_tile] = true;
      arms.push_back(place);
    }
  };

  const int step = std::max(1, reach / 2);
  std::vector<int> dim_columns(panel.columns + 1);
  for (int row = 0; row * step < panel.rows; ++row) {
    // Noise makes this test hard to foresee, so it lists the columns without a branch.
    std::size_t count = 0;
    int seventh = 3 * row % 7;
    table.for_each_square(
        {0, row * step}, panel.columns, step, reach, [&](Place middle, const Photons& square) {
          // Long strips overlap so much that one in seven will do.
          const double least_expected = seventh == 0 ? 0.5 : Strip::kPhotonsInHalf / 8;
          seventh = seventh == 6 ? 0 : seventh + 1;
          dim_columns[count] = middle.x;
          count += static_cast<int>(square.expected >= least_expected) &
                   static_cast<int>(square.seen < kToFind.share * square.expected);
        });
    for (const int x : std::span(dim_columns).first(count)) add_if_arm({x, row * step}, kToFind);
  }
  // The list grows meanwhile.
  for (std::size_t followed = 0; followed < arms.size();) add_if_arm(arms[followed++], kToFollow);
  return arms;
}

}  // namespace

std::vector<Place> find_arms(const Tiling& tiling, const TiledPanel& panel,
                             const PhotonTable& table, double darker) {
  std::vector<Place> arms;
  for (const int reach : std::span(kReaches).first(kReaches.size() - 1)) {
    const std::vector<Place> more = find_arms_of_reach(tiling, panel, table, reach, darker);
    arms.insert(arms.end(), more.begin(), more.end());
  }
  return arms;
}

}  // namespace braggbench::shadows
