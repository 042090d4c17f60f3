#include "ports/common/algorithms/simulation/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace braggbench::ports {
namespace {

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
  for (const Mat3& cell : cells) {
    mean = {mean.x + share * cell.x, mean.y + share * cell.y, mean.z + share * cell.z};
  }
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

// Half the edges of the box round the ellipsoid |W D| <= rho, outside which terms are 0 or may be
// skipped. They are rho times the lengths of the rows of W^-1.
Vec3 spot_reach(const bb_crystal& crystal) {
  double rho_squared = crystal.spot_cutoff;
  if (crystal.shape == BB_GAUSS && crystal.gauss_floor > 0) {
    rho_squared = std::min(rho_squared, -kGaussWidth * std::log(crystal.gauss_floor) / 2);
  }
  const Mat3 w = as_mat3(crystal.spot_metric);
  const Vec3 first{w.x.x, w.y.x, w.z.x};
  const Vec3 second{w.x.y, w.y.y, w.z.y};
  const Vec3 third{w.x.z, w.y.z, w.z.z};
  const double scale = std::sqrt(rho_squared) / std::abs(dot(first, cross(second, third)));
  // The margin is far above the rounding of any index, and half a step already reaches everywhere.
  const auto reach = [&](Vec3 cofactors) { return std::fmin(scale * length(cofactors) + 1e-8, 1); };
  return {reach(cross(second, third)), reach(cross(third, first)), reach(cross(first, second))};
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

SimulationScene SimulationInputs::scene_with(std::vector<Mat3> cells) {
  SimulationScene scene{};
  scene.settings = *problem_;
  scene.detector = experiment_.detector();
  scene.beam = experiment_.beam();
  scene.crystal = *problem_->crystal;
  scene.crystal.tables = device_tables_;
  scene.cell_count = static_cast<std::uint32_t>(cells.size());
  const double subpixels = 1.0 * scene.detector.oversample * scene.detector.oversample;
  scene.photon_scale = scene.settings.scale * BB_ELECTRON_RADIUS_SQUARED_M2 *
                       scene.beam.fluence_per_m2 / (subpixels * scene.cell_count);
  plan_.clear();
  scene.cells = plan_.place(std::move(cells));
  return scene;
}

SimulationScene SimulationInputs::plan_baseline() {
  return scene_with(turned_cells(*problem_->crystal));
}

TunedSimulation SimulationInputs::plan_tuned() {
  std::vector<Mat3> cells = turned_cells(*problem_->crystal);
  TunedSimulation tuned{};
  tuned.mean_cell = mean_of(cells);
  tuned.cell_spread_A = spread_about(tuned.mean_cell, cells);
  tuned.spot_reach = spot_reach(*problem_->crystal);
  tuned.scene = scene_with(std::move(cells));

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
    bundles.push_back({direction,
                       sampled_polarisation(*problem_, *problem_->beam, direction),
                       box_of(tables_[group.front().table]),
                       {begin, static_cast<int>(channels.size())}});
  }
  if (!bundles.empty()) {
    tuned.first_bundle = bundles.front();
    tuned.first_channel = channels.front();
  }
  tuned.bundle_count = static_cast<std::uint32_t>(bundles.size());
  tuned.bundles = plan_.place(std::move(bundles));
  tuned.channels = plan_.place(std::move(channels));
  return tuned;
}

}  // namespace braggbench::ports
