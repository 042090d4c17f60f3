#include "experiment/dials/widths/mosaic_blocks.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "experiment/dials/prediction.hpp"

namespace braggbench::expt {
namespace {

constexpr double kEndlessDomainA = 1e6;
// DIALS then keeps |delta psi| < 0.0015.
constexpr MosaicBlocks kWithoutBlocks{0.003, kEndlessDomainA};
constexpr std::size_t kLeastSpotsOfStill = 10;
constexpr double kMostIndexError = 0.3;
constexpr double kMostMissPx = 3;
// The envelope holds this share of the spots, as the rest may match by chance. It is then widened,
// because weak reflections reach further than strong spots show.
constexpr double kEnclosedShare = 0.9;
constexpr double kWidening = 1.4;

struct Excursion {
  double d_A;
  double delta_psi_rad;  // not negative
};

std::vector<Excursion> excursions_of(const Experiment& still, std::span<const bb_spot> spots) {
  const Matrix3d reciprocal = still.crystal.direct_A.inverse();
  std::vector<Excursion> excursions;
  for (const bb_spot& spot : spots) {
    const auto panel = static_cast<std::uint32_t>(spot.panel);
    const Vector2d point_px(spot.x, spot.y);
    const Vector3d index = fractional_index(still, panel, point_px, 0);
    const Vector3d node = index.array().round();
    if (node.isZero() || (index - node).cwiseAbs().maxCoeff() > kMostIndexError) continue;
    const Vector3d r = reciprocal * node;
    const TurnOntoSphere turn = turn_onto_sphere(still.beam.s0_per_A, r);
    const std::optional<Hit> hit = still.detector->hit_by(turn.s1_per_A);
    if (hit && hit->panel == panel && (hit->point_px - point_px).norm() < kMostMissPx)
      excursions.push_back({1 / r.norm(), std::abs(turn.delta_psi_rad)});
  }
  return excursions;
}

// A spot of another lattice can match a node by chance, and then lies anywhere. The lattice's own
// fill their envelope evenly, so that none lies much beyond twice their median.
std::vector<Excursion> without_strays(std::vector<Excursion> excursions) {
  constexpr double kMostMedians = 5;
  constexpr double kCrossoverA = 5;  // from a width in angle to one that grows with d
  if (excursions.empty()) return {};
  const auto size_of = [](const Excursion& one) {
    return one.delta_psi_rad / std::hypot(one.d_A, kCrossoverA);
  };
  const auto middle = excursions.begin() + std::ssize(excursions) / 2;
  std::ranges::nth_element(excursions, middle, {}, size_of);
  const double most = kMostMedians * size_of(*middle);
  std::erase_if(excursions, [&](const Excursion& one) { return size_of(one) > most; });
  return excursions;
}

}  // namespace

// Of the envelopes |delta psi| < d / domain size + half mosaicity / 2, it takes the likeliest for
// spots that fill it evenly: that with the least product of its widths at their resolutions.
MosaicBlocks estimate_mosaic_blocks(const Experiment& still, std::span<const bb_spot> spots) {
  const std::vector<Excursion> excursions = without_strays(excursions_of(still, spots));
  if (excursions.size() < kLeastSpotsOfStill) return kWithoutBlocks;
  const auto count = static_cast<double>(excursions.size());
  double mean_d_A = 0;
  for (const Excursion& one : excursions) mean_d_A += one.d_A / count;

  constexpr int kShapes = 20;
  MosaicBlocks best;
  double least_log_product = INFINITY;
  for (int shape = 0; shape <= kShapes; ++shape) {
    const double size_share = static_cast<double>(shape) / kShapes;  // of the width at the mean d
    std::vector<double> scales_rad;
    double log_product = 0;
    for (const Excursion& one : excursions) {
      const double width = size_share * one.d_A / mean_d_A + 1 - size_share;
      scales_rad.push_back(one.delta_psi_rad / width);
      log_product += std::log(width);
    }
    const auto edge = scales_rad.begin() + std::lround(kEnclosedShare * (count - 1));
    std::nth_element(scales_rad.begin(), edge, scales_rad.end());
    log_product += count * std::log(*edge);
    if (!(log_product < least_log_product)) continue;
    least_log_product = log_product;
    const double scale_rad = kWidening * *edge / kEnclosedShare;
    best = {2 * scale_rad * (1 - size_share),
            std::min(mean_d_A / (scale_rad * size_share), kEndlessDomainA), excursions.size()};
  }
  return best;
}

}  // namespace braggbench::expt
