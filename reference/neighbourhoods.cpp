#include "reference/neighbourhoods.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace braggbench::reference {
namespace {

constexpr int kMostRings = 12;
constexpr int kLeastInCell = 12;          // predictions, on average
constexpr double kFirstSector_rad = 0.4;  // so that no axis of a detector is a boundary
constexpr double kWantedSignificance = 25;
constexpr double kWantedWindows = 8;
constexpr double kLeastSignificance = 6;
constexpr double kMostFaintShift = 3;
constexpr double kTurnedAdvantage = 1.05;
constexpr double kCrowdedSpacing = 20;

int sectors_for(std::size_t predictions, int rings) {
  for (const int sectors : {8, 4}) {
    if (std::cmp_greater_equal(predictions, kLeastInCell * rings * sectors)) return sectors;
  }
  return 1;
}

}  // namespace

Neighbourhoods::Neighbourhoods(const bb_integration& problem,
                               const std::vector<std::uint32_t>& numbers)
    : is_sweep_(problem.spot_finding->frames->is_sweep != 0),
      rings_(std::clamp(static_cast<int>(std::sqrt(static_cast<double>(numbers.size()) / 3)), 1,
                        kMostRings)),
      sectors_(sectors_for(numbers.size(), rings_)),
      stacks_(static_cast<std::size_t>(rings_) * sectors_),
      spacings_(rings_) {
  std::vector<double> angles_rad;
  std::vector<double> turns;
  for (const std::uint32_t number : numbers) {
    const bb_prediction& prediction = problem.predictions[number];
    const Eigen::Vector3d place_mm = panel_of(*problem.spot_finding->frames, prediction.panel)
                                         .place_mm({prediction.x, prediction.y});
    angles_rad.push_back(std::atan2(place_mm.head<2>().norm(), -place_mm.z()));
    // A prediction on the axis has the azimuth 0, however it is rounded.
    const double azimuth_rad = std::atan2(place_mm.y(), place_mm.x() + 1e-3);
    turns.push_back(1 + (azimuth_rad - kFirstSector_rad) / (2 * std::numbers::pi));
  }
  const auto [least, most] = std::minmax_element(angles_rad.begin(), angles_rad.end());
  constexpr double kMargin_rad = 1e-5;
  for (std::size_t n = 0; n < numbers.size(); ++n) {
    const double outwards =
        (angles_rad[n] - *least + kMargin_rad) / (*most - *least + 3 * kMargin_rad);
    cells_[numbers[n]] = {ties_.floor(rings_ * outwards),
                          ties_.floor(sectors_ * turns[n]) % sectors_};
  }
}

void Neighbourhoods::add(std::uint32_t number, const Window& window) {
  const Cell cell = cells_.at(number);
  auto& [upright, turned] = stacks_[cell.ring * sectors_ + cell.sector];
  if (!upright.add(window, Orientation::upright)) return;
  turned.add(window, Orientation::turned);
  if (!is_sweep_) {
    std::vector<double>& spacings = spacings_[cell.ring];
    const double spacing = window.territory.spacing.value_or(kCrowdedSpacing);
    spacings.insert(std::upper_bound(spacings.begin(), spacings.end(), spacing), spacing);
  }
}

LearnedShape Neighbourhoods::shape_of(std::uint32_t number) {
  constexpr int kAll = 99;
  LearnedShape chosen;
  Ties ties = ties_;
  const Cell own = cells_.at(number);
  // Returns whether the shape is beyond doubt. A fainter one that is far from the predictions is
  // more likely a stray spot.
  const auto take = [&](Cell cell, Reach reach) {
    const LearnedShape& shape = pooled(cell, reach);
    ties.note(shape.ties.any());
    if (!shape.profile || !ties.less(kLeastSignificance, shape.profile->significance)) return false;
    const bool is_clear = shape.windows >= kWantedWindows &&
                          ties.less(kWantedSignificance, shape.profile->significance);
    if (is_clear || ties.less(shape.profile->centre.norm(), kMostFaintShift)) chosen = shape;
    return is_clear;
  };
  for (const Reach reach : {Reach{0, 0}, {0, 1}, {0, kAll}, {1, kAll}, {3, kAll}, {kAll, kAll}}) {
    if (take(own, reach)) break;
  }
  // A weak lattice's few spots at low angles are lost among all its empty windows.
  for (int ring = own.ring - 1; ring >= 0 && !chosen.profile; --ring) take({ring, 0}, {0, kAll});
  chosen.ties = ties;
  return chosen;
}

std::optional<double> Neighbourhoods::spacing_at(std::uint32_t number) const {
  const std::vector<double>& spacings = spacings_[cells_.at(number).ring];
  if (spacings.empty()) return std::nullopt;
  const double spacing = spacings[spacings.size() / 8];
  if (spacing >= kCrowdedSpacing) return std::nullopt;
  return (std::floor(4 * spacing) + 0.5) / 4;
}

const LearnedShape& Neighbourhoods::pooled(Cell cell, Reach reach) {
  std::vector<int> members;
  for (int member = 0; member < rings_ * sectors_; ++member) {
    const int apart = std::abs(member % sectors_ - cell.sector);
    if (std::abs(member / sectors_ - cell.ring) <= reach.rings &&
        std::min(apart, sectors_ - apart) <= reach.sectors) {
      members.push_back(member);
    }
  }
  const auto [entry, is_new] = shapes_.try_emplace(members);
  LearnedShape& shape = entry->second;
  if (!is_new) return shape;
  for (const Orientation orientation : {Orientation::upright, Orientation::turned}) {
    Stack stack;
    for (const int member : members) stack += stacks_[member][static_cast<int>(orientation)];
    const std::optional<Profile> profile = fit_profile(stack, shape.ties);
    if (profile &&
        (!shape.profile ||
         shape.ties.less(kTurnedAdvantage * shape.profile->significance, profile->significance))) {
      shape = {profile, orientation, stack.windows, shape.ties};
    }
  }
  return shape;
}

}  // namespace braggbench::reference
