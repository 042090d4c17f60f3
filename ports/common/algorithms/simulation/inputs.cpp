#include "ports/common/algorithms/simulation/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace braggbench::ports {
namespace {

constexpr double kIndexMargin = 1e-8;  // far above the rounding of any index

std::vector<Mat3> turned_cells(const bb_crystal& crystal) {
  const Mat3 cell = as_mat3(crystal.cell_A);
  const Vec3 spindle = as_vec3(crystal.spindle);
  std::vector<Mat3> cells;
  cells.reserve(std::size_t{crystal.phi_count} * crystal.domain_count);
  for (std::uint32_t step = 0; step < crystal.phi_count; ++step) {
    const double phi = crystal.first_phi_rad + step * crystal.phi_step_rad;
    const Mat3 turned{rotate(cell.x, spindle, phi), rotate(cell.y, spindle, phi),
                      rotate(cell.z, spindle, phi)};
    for (std::size_t domain = 0; domain < crystal.domain_count; ++domain) {
      const Mat3 mosaic = as_mat3(crystal.domains + 9 * domain);
      cells.push_back({mosaic * turned.x, mosaic * turned.y, mosaic * turned.z});
    }
  }
  return cells;
}

Mat3 mean_of(const std::vector<Mat3>& cells) {
  const double share = 1.0 / static_cast<double>(cells.size());
  Mat3 mean{};
  for (const Mat3& cell : cells) mean = mean + share * cell;
  return mean;
}

Vec3 spread_about(const Mat3& mean, const std::vector<Mat3>& cells) {
  Vec3 spread{};
  for (const Mat3& cell : cells) {
    spread = {std::max(spread.x, length(cell.x - mean.x)),
              std::max(spread.y, length(cell.y - mean.y)),
              std::max(spread.z, length(cell.z - mean.z))};
  }
  return spread;
}

// No vector grows by more than this factor: it is the 4-norm of the singular values.
double most_stretch(const Mat3& m) {
  const Mat3 square = m * transposed(m);
  return std::sqrt(
      std::sqrt(dot(square.x, square.x) + dot(square.y, square.y) + dot(square.z, square.z)));
}

double rho_spread_about(const Mat3& mean, const std::vector<Mat3>& cells, const Mat3& metric) {
  double spread = 0;
  for (const Mat3& cell : cells)
    spread = std::max(spread, most_stretch(metric * (cell + -1.0 * mean)));
  return spread;
}

double spot_rho_squared(const bb_crystal& crystal) {
  if (crystal.shape != BB_GAUSS || !(crystal.gauss_floor > 0)) return crystal.spot_cutoff;
  return std::min(crystal.spot_cutoff, -kGaussWidth * std::log(crystal.gauss_floor) / 2);
}

// Half the edges of the box round the ellipsoid |W D| <= rho. They are rho times the lengths of the
// rows of W^-1.
Vec3 spot_reach(const bb_crystal& crystal, double rho_squared) {
  const Mat3 w = as_mat3(crystal.spot_metric);
  const Vec3 first{w.x.x, w.y.x, w.z.x};
  const Vec3 second{w.x.y, w.y.y, w.z.y};
  const Vec3 third{w.x.z, w.y.z, w.z.z};
  const double scale = std::sqrt(rho_squared) / std::abs(dot(first, cross(second, third)));
  // Half a step already reaches everywhere.
  const auto reach = [&](Vec3 cofactors) {
    return std::fmin(scale * length(cofactors) + kIndexMargin, 1);
  };
  return {reach(cross(second, third)), reach(cross(third, first)), reach(cross(first, second))};
}

std::uint64_t tiles_along(std::uint32_t pixels) { return (pixels - 1) / LitLists::kEdge + 1; }

// Whether sparse.hpp would make the image faster.
bool is_mostly_dark(const TunedSimulation& tuned, const std::vector<Bundle>& bundles,
                    const std::vector<Channel>& channels) {
  const Vec3 reach = tuned.spot_reach;
  // Both are estimates for a deflection of 1, which is a scattering angle of 60 degrees.
  const Vec3 edges_A = tuned.longest_edges_A;
  return std::all_of(bundles.begin(), bundles.end(), [&](const Bundle& bundle) {
    const WavenumberBand band = band_of(channels.data(), bundle.channels);
    const double points_passed =
        (band.high - band.low) * std::max({edges_A.x, edges_A.y, edges_A.z});
    const Vec3 width = 2 * (reach + band.high * tuned.cell_spread_A);
    const double lit_share =
        std::min(width.x, 1.0) * std::min(width.y, 1.0) * std::min(width.z, 1.0);
    return points_passed <= bundle.channels.end - bundle.channels.begin && lit_share < 0.1;
  });
}

}  // namespace

void SimulationInputs::load(const bb_simulation& problem, std::uint64_t unchanged_parts) {
  problem_ = &problem;
  experiment_.load(*problem.detector, *problem.beam, unchanged_parts);
  if ((unchanged_parts & BB_PART_STRUCTURE_FACTORS) != 0 && amplitudes_.holds_copies()) return;

  amplitudes_.clear();
  table_list_.clear();
  tables_.assign(problem.crystal->tables, problem.crystal->tables + problem.crystal->table_count);
  for (bb_structure_factors& table : tables_) {
    const std::size_t count =
        static_cast<std::size_t>(table.count[0]) * table.count[1] * table.count[2];
    table.amplitudes = amplitudes_.place(table.amplitudes, count);
  }
  device_tables_ = table_list_.place(tables_.data(), tables_.size());
}

SimulationScene SimulationInputs::scene_without_cells() const {
  SimulationScene scene{};
  scene.settings = *problem_;
  scene.detector = experiment_.detector();
  scene.beam = experiment_.beam();
  scene.crystal = *problem_->crystal;
  scene.crystal.tables = device_tables_;
  scene.cell_count = scene.crystal.phi_count * scene.crystal.domain_count;
  const double subpixels = 1.0 * scene.detector.oversample * scene.detector.oversample;
  scene.photon_scale = scene.settings.scale * BB_ELECTRON_RADIUS_SQUARED_M2 *
                       scene.beam.fluence_per_m2 / (subpixels * scene.cell_count);
  return scene;
}

SimulationScene SimulationInputs::plan_baseline() {
  SimulationScene scene = scene_without_cells();
  plan_.clear();
  scene.cells = plan_.place(turned_cells(*problem_->crystal));
  return scene;
}

TunedSimulation SimulationInputs::plan_tuned() {
  const std::vector<Mat3> cells = turned_cells(*problem_->crystal);
  TunedSimulation tuned{};
  tuned.mean_cell = mean_of(cells);
  tuned.cell_spread_A = spread_about(tuned.mean_cell, cells);
  tuned.longest_edges_A = spread_about({}, cells);
  tuned.spot_rho_squared = spot_rho_squared(*problem_->crystal);
  tuned.spot_reach = spot_reach(*problem_->crystal, tuned.spot_rho_squared);
  const Mat3 metric = as_mat3(problem_->crystal->spot_metric);
  tuned.spot_rho = std::sqrt(tuned.spot_rho_squared) + kIndexMargin * most_stretch(metric);
  tuned.rho_spread_A = rho_spread_about(tuned.mean_cell, cells, metric);
  tuned.scene = scene_without_cells();

  const auto direction_and_box = [&](const bb_source& source) {
    const auto& [first, count] = box_of(tables_[source.table]);
    return std::make_tuple(source.direction[0], source.direction[1], source.direction[2], first.h,
                           first.k, first.l, count.h, count.k, count.l);
  };
  std::vector<Bundle> bundles;
  std::vector<Channel> channels;
  for (const std::vector<bb_source>& group : group_sources(*problem_->beam, direction_and_box)) {
    const Vec3 direction = as_vec3(group.front().direction);
    const auto begin = static_cast<int>(channels.size());
    for (const bb_source& source : group) {
      channels.push_back(
          {1 / source.wavelength_A, source.weight, tables_[source.table].amplitudes});
    }
    const double span_per_A = channels.back().wavenumber_per_A - channels[begin].wavenumber_per_A;
    bundles.push_back({direction,
                       sampled_polarisation(*problem_, *problem_->beam, direction),
                       box_of(tables_[group.front().table]),
                       {begin, static_cast<int>(channels.size())},
                       span_per_A > 0 ? static_cast<double>(group.size() - 1) / span_per_A : 0});
  }
  if (!bundles.empty()) {
    tuned.first_bundle = bundles.front();
    tuned.first_channel = channels.front();
  }
  tuned.bundle_count = static_cast<std::uint32_t>(bundles.size());
  tuned.is_sparse = can_be_sparse() && is_mostly_dark(tuned, bundles, channels);
  plan_.clear();
  std::tie(tuned.scene.cells, tuned.bundles, tuned.channels) =
      plan_.place_together(cells, bundles, channels);
  return tuned;
}

bool SimulationInputs::can_be_sparse() const {
  const bb_crystal& crystal = *problem_->crystal;
  const bb_detector& detector = experiment_.detector();
  const std::uint64_t tiles =
      tiles_along(extent().fast) * tiles_along(extent().slow) * detector.panel_count;
  if ((crystal.shape != BB_GAUSS && crystal.shape != BB_TOPHAT) || crystal.tricubic != 0 ||
      problem_->water_per_sample != 0 || detector.curvature != BB_FLAT ||
      tiles * LitLists::kTilePixels > INT32_MAX) {
    return false;
  }
  const Vec3 reach = spot_reach(crystal, spot_rho_squared(crystal));
  return std::max({reach.x, reach.y, reach.z}) < 0.25;
}

LitLists SimulationInputs::make_lists() {
  const auto fast = static_cast<std::uint32_t>(tiles_along(extent().fast));
  const auto slow = static_cast<std::uint32_t>(tiles_along(extent().slow));
  const std::uint64_t tiles = std::uint64_t{fast} * slow * experiment_.detector().panel_count;
  // One allocation holds the two lengths and then the two lists.
  auto* lengths = lists_.resize(3 + (tiles + output_count()) / 2);
  auto* lists = reinterpret_cast<std::uint32_t*>(lengths + 2);
  return {fast,
          slow,
          lists,
          lists + tiles,
          {lengths, tiles * LitLists::kTilePixels},
          {lengths + 1, output_count()}};
}

}  // namespace braggbench::ports
