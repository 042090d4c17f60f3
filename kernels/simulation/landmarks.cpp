// The pixels at which a simulation can go wrong unnoticed by a uniform sample.
#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_map>

#include "kernels/simulation/parts.hpp"
#include "reference/crystal.hpp"
#include "support/parallel.hpp"

namespace braggbench {
namespace {

using reference::Matrix3d;
using reference::Vector3d;

constexpr std::size_t kSpotPixels = 16384;
constexpr std::uint32_t kProbedPhiSteps = 4;
constexpr int kProbedWavelengths = 16;

struct Approach {
  double rho_squared;
  std::uint64_t element;

  bool operator<(const Approach& other) const {
    return std::tie(rho_squared, element) < std::tie(other.rho_squared, other.element);
  }
};

// The closest approach to each node, by the node's packed indices.
class Approaches {
 public:
  void offer(std::int64_t node, Approach approach) {
    // Neighbouring pixels mostly share a node, which saves the look-up.
    if (last_ == nullptr || node != last_node_)
      last_ = &closest_.try_emplace(node, approach).first->second;
    last_node_ = node;
    *last_ = std::min(*last_, approach);
  }

  [[nodiscard]] const std::unordered_map<std::int64_t, Approach>& closest() const {
    return closest_;
  }

 private:
  std::unordered_map<std::int64_t, Approach> closest_;
  std::int64_t last_node_ = 0;
  Approach* last_ = nullptr;
};

// Over the spectrum, a pixel's index moves along a line. This finds the nodes that it passes.
class SpotSearch {
 public:
  explicit SpotSearch(const bb_simulation& problem)
      : detector_(*problem.detector),
        metric_(reference::as_matrix(&problem.crystal->spot_metric[0][0])) {
    const bb_crystal& crystal = *problem.crystal;
    const std::vector<Matrix3d> cells = reference::turned_cells(crystal);
    const std::size_t steps = std::min(crystal.phi_count, kProbedPhiSteps);
    for (std::size_t step = 0; step < steps; ++step) {
      cells_.push_back(
          cells[(2 * step + 1) * crystal.phi_count / (2 * steps) * crystal.domain_count]);
    }
    for (const bb_source& source : reference::sources(*problem.beam)) {
      beam_ += reference::as_vector(source.direction);
      lowest_per_A_ = std::min(lowest_per_A_, 1 / source.wavelength_A);
      highest_per_A_ = std::max(highest_per_A_, 1 / source.wavelength_A);
    }
    beam_.normalize();
  }

  void visit(std::uint64_t element, Approaches& approaches) const {
    if (reference::is_masked(detector_, element)) return;
    const reference::SamplePoint centre{0, detector_.oversample / 2, detector_.oversample / 2};
    const Vector3d deflection =
        reference::trace(detector_, reference::locate(detector_, element), centre, reference::kFp64)
            .direction -
        beam_;
    const double band_per_A = highest_per_A_ - lowest_per_A_;
    for (const Matrix3d& cell : cells_) {
      const Vector3d slope = cell * deflection;
      const int probes = std::min(
          1 + static_cast<int>(2 * band_per_A * slope.cwiseAbs().maxCoeff()), kProbedWavelengths);
      const Vector3d along = metric_ * slope;
      for (int probe = 0; probe < probes; ++probe) {
        const Vector3d node =
            reference::nearest_node((lowest_per_A_ + band_per_A * (probe + 0.5) / probes) * slope);
        const Vector3d target = metric_ * node;
        const double best_per_A =
            std::clamp(along.dot(target) / std::max(along.squaredNorm(), 1e-300), lowest_per_A_,
                       highest_per_A_);
        const auto packed = (node.cast<std::int64_t>().array() *
                             Eigen::Array<std::int64_t, 3, 1>(1LL << 40, 1LL << 20, 1))
                                .sum();
        approaches.offer(packed, {(best_per_A * along - target).squaredNorm(), element});
      }
    }
  }

 private:
  const bb_detector& detector_;
  Matrix3d metric_;
  std::vector<Matrix3d> cells_;
  Vector3d beam_ = Vector3d::Zero();
  double lowest_per_A_ = INFINITY;
  double highest_per_A_ = 0;
};

}  // namespace

Elements predicted_spots(const bb_simulation& problem) {
  const SpotSearch search(problem);
  std::vector<Approaches> by_thread(worker_count());
  in_parallel(problem.detector->pixel_count, 4096, [&](std::uint64_t element, std::size_t worker) {
    search.visit(element, by_thread[worker]);
  });
  Approaches all;
  for (const Approaches& part : by_thread) {
    for (const auto& [node, approach] : part.closest()) all.offer(node, approach);
  }

  std::vector<Approach> ranked;
  for (const auto& [node, approach] : all.closest()) ranked.push_back(approach);
  std::sort(ranked.begin(), ranked.end());
  ranked.resize(std::min(ranked.size(), kSpotPixels));
  // Spots that are exactly 0, or that a port may skip, need no look of their own. The margin
  // allows for domains and directions that come closer than the ones probed.
  const bb_crystal& crystal = *problem.crystal;
  const double gauss_reach = crystal.shape == BB_GAUSS
                                 ? -reference::kGaussWidth * std::log(crystal.gauss_floor) / 2
                                 : INFINITY;
  const double reach = std::min(crystal.spot_cutoff, gauss_reach);
  const auto in_reach = static_cast<std::size_t>(
      std::count_if(ranked.begin(), ranked.end(),
                    [&](const Approach& approach) { return approach.rho_squared <= reach; }));
  ranked.resize(std::min(ranked.size(), 2 * in_reach + 1024));

  Elements elements;
  for (const Approach& approach : ranked) elements.push_back(approach.element);
  return elements;
}

}  // namespace braggbench
