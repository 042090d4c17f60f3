#include "ports/common/algorithms/background/inputs.hpp"

#include <array>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

namespace braggbench::ports {
namespace {

// Expands the Lagrange polynomial of one interval about the node on its left.
template <class Real>
Piece<Real> piece_after(const bb_scatterer& scatterer, int nodes_below) {
  const double* nodes = scatterer.nodes_per_A;
  const auto node_count = static_cast<int>(scatterer.node_count);
  const Stencil stencil = stencil_for(nodes_below, node_count);
  const double origin = nodes[std::max(nodes_below - 1, 0)];

  std::array<double, 4> sum{};
  for (int node = stencil.first; node <= stencil.last; ++node) {
    std::array<double, 4> product{1, 0, 0, 0};
    double denominator = 1;
    for (int other = stencil.first; other <= stencil.last; ++other) {
      if (other == node) continue;
      const double shift = origin - nodes[other];  // times (t + shift)
      product = {shift * product[0], shift * product[1] + product[0],
                 shift * product[2] + product[1], shift * product[3] + product[2]};
      denominator *= nodes[node] - nodes[other];
    }
    const double scale = scatterer.amplitudes[node] / denominator;
    for (std::size_t power = 0; power < sum.size(); ++power) sum[power] += scale * product[power];
  }
  const double end =
      nodes_below < node_count ? nodes[nodes_below] : std::numeric_limits<double>::infinity();
  const auto real = [](double c) { return static_cast<Real>(c); };
  return {origin, end, real(sum[0]), real(sum[1]), real(sum[2]), real(sum[3])};
}

template <class Real>
PiecewiseCurve<Real> piecewise(const bb_scatterer& scatterer, DeviceArrays& plan) {
  const auto node_count = static_cast<int>(scatterer.node_count);
  std::vector<Piece<Real>> pieces;
  pieces.reserve(node_count + 1);
  for (int below = 0; below <= node_count; ++below) {
    pieces.push_back(piece_after<Real>(scatterer, below));
  }

  // A bucket starts after the nodes of all earlier buckets. Kernels find x's bucket by the same
  // monotonic formula, so they never start past its piece.
  const int bucket_count = 4 * node_count;
  const double first = scatterer.nodes_per_A[0];
  const double per_unit = bucket_count / (scatterer.nodes_per_A[node_count - 1] - first);
  std::vector<std::int32_t> starts(bucket_count + 2);
  int below = 0;
  for (int bucket = 0; bucket < bucket_count + 2; ++bucket) {
    while (below < node_count && (scatterer.nodes_per_A[below] - first) * per_unit < bucket)
      ++below;
    starts[bucket] = below;
  }
  return {plan.place(std::move(pieces)),
          plan.place(std::move(starts)),
          first,
          per_unit,
          bucket_count + 1.0,
          scatterer.molecules};
}

}  // namespace

void BackgroundInputs::load(const bb_background& problem, std::uint64_t unchanged_parts) {
  problem_ = &problem;
  experiment_.load(*problem.detector, *problem.beam, unchanged_parts);
  if ((unchanged_parts & BB_PART_CURVES) == 0 || !curves_.holds_copies()) {
    curves_.clear();
    scatterers_.assign(problem.scatterers, problem.scatterers + problem.scatterer_count);
    for (bb_scatterer& scatterer : scatterers_) {
      scatterer.nodes_per_A = curves_.place(scatterer.nodes_per_A, scatterer.node_count);
      scatterer.amplitudes = curves_.place(scatterer.amplitudes, scatterer.node_count);
    }
  }
  for (std::size_t m = 0; m < scatterers_.size(); ++m) {
    scatterers_[m].molecules = problem.scatterers[m].molecules;
  }
  others_.clear();
  device_scatterers_ = others_.place(scatterers_.data(), scatterers_.size());
  base_ = others_.place<double>(problem.base, output_count());
}

BackgroundScene BackgroundInputs::plan_baseline() const {
  const bb_detector& detector = experiment_.detector();
  const double subpixels = 1.0 * detector.oversample * detector.oversample;
  return {detector,
          experiment_.beam(),
          device_scatterers_,
          problem_->scatterer_count,
          base_,
          BB_ELECTRON_RADIUS_SQUARED_M2 * problem_->beam->fluence_per_m2 / subpixels};
}

template <class Real>
TunedBackground<Real> BackgroundInputs::plan_tuned() {
  plan_.clear();
  std::vector<PiecewiseCurve<Real>> curves;
  curves.reserve(problem_->scatterer_count);
  for (std::uint32_t m = 0; m < problem_->scatterer_count; ++m) {
    curves.push_back(piecewise<Real>(problem_->scatterers[m], plan_));
  }

  const auto groups = group_sources(*problem_->beam, [](const bb_source& source) {
    return std::make_tuple(source.direction[0], source.direction[1], source.direction[2]);
  });
  std::vector<SpectralLine> lines;
  for (const std::vector<bb_source>& group : groups) {
    for (const bb_source& source : group)
      lines.push_back({0.5 / source.wavelength_A, source.weight});
  }
  const SpectralLine* next_line = plan_.place(std::move(lines));
  std::vector<Spectrum> spectra;
  for (const std::vector<bb_source>& group : groups) {
    const Vec3 direction = as_vec3(group.front().direction);
    spectra.push_back({direction, Polarisation(*problem_->beam, direction), next_line,
                       static_cast<int>(group.size())});
    next_line += group.size();
  }
  return {plan_baseline(), plan_.place(std::move(curves)), plan_.place(std::move(spectra)),
          static_cast<std::uint32_t>(groups.size())};
}

template TunedBackground<double> BackgroundInputs::plan_tuned();
template TunedBackground<float> BackgroundInputs::plan_tuned();

}  // namespace braggbench::ports
