#include "ports/common/algorithms/background/layout.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "ports/common/algorithms/images/experiment_inputs.hpp"

namespace braggbench::ports {
namespace {

constexpr double kNoEnd = std::numeric_limits<double>::infinity();

// Expands the Lagrange polynomial of one interval about the node on its left.
Piece piece_after(const bb_scatterer& scatterer, int nodes_below) {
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
  const double end = nodes_below < node_count ? nodes[nodes_below] : kNoEnd;
  return {origin, end, sum[0], sum[1], sum[2], sum[3], false};
}

bool is_steady(const Piece& piece, double start_per_A, double end_per_A) {
  const double t = std::max(std::abs(start_per_A - piece.origin_per_A),
                            std::abs(end_per_A - piece.origin_per_A));
  return t * (std::abs(piece.c1) + t * (std::abs(piece.c2) + t * std::abs(piece.c3))) <=
         std::abs(piece.c0) / 2;
}

// The largest |d - k| on the detector, or about that. A ray beyond it is summed without a table.
double widest_deflection(const bb_detector& detector, Vec3 incident) {
  double widest = 0;
  std::for_each_n(detector.panels, detector.panel_count, [&](const bb_panel& panel) {
    for (const double fast : {-1.0, 1.0 * panel.fast_count}) {
      for (const double slow : {-1.0, 1.0 * panel.slow_count})
        widest =
            std::max(widest, length(trace(detector, panel, fast, slow, {}).direction - incident));
    }
  });
  return widest;
}

}  // namespace

BackgroundLayout::BackgroundLayout(const bb_background& problem) {
  add_spectra(*problem.beam);
  double most_half_wavenumber_per_A = 0;
  for (const SpectralLine& line : lines)
    most_half_wavenumber_per_A = std::max(most_half_wavenumber_per_A, line.half_wavenumber_per_A);
  constexpr double kPastAnyDeflection = 2.01;
  std::for_each_n(problem.scatterers, problem.scatterer_count, [&](const bb_scatterer& scatterer) {
    add_curve(scatterer, kPastAnyDeflection * most_half_wavenumber_per_A);
  });
  if (!lines.empty()) size_tables(problem, most_half_wavenumber_per_A);
}

void BackgroundLayout::add_spectra(const bb_beam& beam) {
  const auto direction_of = [](const bb_source& source) {
    return std::make_tuple(source.direction[0], source.direction[1], source.direction[2]);
  };
  std::map<std::vector<std::pair<double, float>>, Spectrum> by_rough_shape;
  for (const std::vector<bb_source>& group : group_sources(beam, direction_of)) {
    double weight = 0;
    for (const bb_source& source : group) weight = std::max(weight, source.weight);
    std::vector<SpectralLine> own;
    std::vector<std::pair<double, float>> rough_shape;
    for (const bb_source& source : group) {
      own.push_back({0.5 / source.wavelength_A, source.weight / weight});
      rough_shape.emplace_back(source.wavelength_A, own.back().weight);
    }
    // Weights that are products of a direction's and a wavelength's differ by their rounding.
    const auto is_same = [](SpectralLine a, SpectralLine b) {
      return std::abs(a.weight - b.weight) <= 0x1p-50 * a.weight;
    };
    Spectrum& spectrum = by_rough_shape[std::move(rough_shape)];
    if (spectrum.line_count == 0 ||
        !std::equal(own.begin(), own.end(), &lines[spectrum.first_line], is_same)) {
      spectrum = {static_cast<std::uint32_t>(lines.size()), static_cast<std::uint32_t>(own.size())};
      lines.insert(lines.end(), own.begin(), own.end());
      spectrum_of_line.resize(lines.size(), spectrum);
    }
    const Vec3 direction = as_vec3(group.front().direction);
    illuminations.push_back({direction, Polarisation(beam, direction), weight, spectrum});
  }
}

void BackgroundLayout::add_curve(const bb_scatterer& scatterer, double most_x_per_A) {
  const auto nodes_up_to = [&](double x) {
    const double* nodes = scatterer.nodes_per_A;
    return static_cast<int>(std::upper_bound(nodes, nodes + scatterer.node_count, x) - nodes);
  };
  PiecewiseCurve curve{};
  curve.molecules = scatterer.molecules;
  curve.first_piece = static_cast<std::uint32_t>(pieces.size());
  double start_per_A = 0;
  for (int below = nodes_up_to(0), last = nodes_up_to(most_x_per_A); below <= last; ++below) {
    Piece& piece = pieces.emplace_back(piece_after(scatterer, below));
    piece.is_steady = is_steady(piece, start_per_A, std::min(piece.end_per_A, most_x_per_A));
    start_per_A = piece.end_per_A;
  }
  pieces.back().end_per_A = kNoEnd;

  // A bucket starts after the ends in all earlier buckets. Kernels find x's bucket by the same
  // monotonic formula, so they never start past its piece.
  const Piece* own = &pieces[curve.first_piece];
  const auto end_count = static_cast<int>(pieces.size() - curve.first_piece - 1);
  curve.first_bucket = static_cast<std::uint32_t>(buckets.size());
  if (end_count > 1) {
    curve.first_end_per_A = own[0].end_per_A;
    curve.last_bucket = 4 * end_count + 1;
    curve.buckets_per_unit = 4 * end_count / (own[end_count - 1].end_per_A - own[0].end_per_A);
  }
  for (int bucket = 0, piece = 0; bucket <= curve.last_bucket; ++bucket) {
    while (piece < end_count &&
           (own[piece].end_per_A - curve.first_end_per_A) * curve.buckets_per_unit < bucket) {
      ++piece;
    }
    buckets.push_back(piece);
  }
  curves.push_back(curve);
}

void BackgroundLayout::size_tables(const bb_background& problem,
                                   double most_half_wavenumber_per_A) {
  const bb_detector& detector = *problem.detector;
  const Vec3 first_direction = illuminations.front().direction;
  double divergence = 0;
  double pairs_of_a_ray = 0;
  for (const Illumination& beam : illuminations) {
    divergence = std::max(divergence, length(beam.direction - first_direction));
    pairs_of_a_ray += 1.0 * beam.spectrum.line_count * problem.scatterer_count;
  }
  table_end = std::min(widest_deflection(detector, first_direction) + divergence + 1e-6, 2.0);

  std::uint64_t knots = 0;
  std::vector<double> earlier_ends;
  for (PiecewiseCurve& curve : curves) {
    std::vector<double> ends;
    for (const Piece* piece = &pieces[curve.first_piece];
         piece->end_per_A <= 1.001 * table_end * most_half_wavenumber_per_A; ++piece) {
      ends.push_back(piece->end_per_A);
    }
    curve.knot_count = knots > 0 && ends == earlier_ends ? 0 : ends.size() + 1;
    knots += curve.knot_count;
    earlier_ends = std::move(ends);
  }

  double pairs = 0;
  for (const Spectrum& spectrum : spectrum_of_line)
    pairs += static_cast<double>(knots) * spectrum.line_count * problem.scatterer_count;
  constexpr double kCostOfAPairInATable = 6;  // against one of a ray
  constexpr double kNegligiblePairs = 1e5;
  constexpr std::uint64_t kMostSegments = 1U << 22U;
  const double rays = static_cast<double>(detector.pixel_count) * detector.layer_count *
                      detector.oversample * detector.oversample;
  if (knots * lines.size() <= kMostSegments &&
      pairs <= std::max(rays * pairs_of_a_ray / kCostOfAPairInATable, kNegligiblePairs)) {
    knots_per_line = static_cast<std::uint32_t>(knots);
    pairs_in_tables = pairs;
  }
}

}  // namespace braggbench::ports
