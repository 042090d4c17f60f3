#include <limits>

#include "kernels/common/random_experiment.hpp"
#include "kernels/simulation/parts.hpp"
#include "reference/crystal.hpp"

namespace braggbench::random {
namespace {

constexpr std::uint32_t kMostSamples = 60000;

void draw_orientations(Draws& draws, Crystal& crystal) {
  bb_crystal& settings = crystal.settings;
  store(draws.chance(0.5) ? Vector3d::UnitZ() : draws.direction(), settings.spindle);
  settings.phi_count = draws.chance(0.6) ? 1 : draws.count(9);
  settings.first_phi_rad = draws.chance(0.5) ? 0 : draws.within(7);
  settings.phi_step_rad = draws.chance(0.2) ? 0 : draws.magnitude(1e-6, 0.1);
  const double spread_rad = draws.chance(0.3) ? 0 : draws.magnitude(1e-6, 0.05);
  for (std::uint32_t left = draws.chance(0.5) ? 1 : draws.count(70); left > 0; --left) {
    const Matrix3d turn = draws.rotation(spread_rad);
    crystal.domains.insert(crystal.domains.end(), turn.data(), turn.data() + 9);
  }
}

void draw_cell(Draws& draws, bb_crystal& crystal) {
  const double size_A = draws.magnitude(4, 400);
  Matrix3d rows = (size_A * (Vector3d::Ones() + draws.vector(0.5))).asDiagonal();
  if (draws.chance(0.7)) {
    for (int axis = 0; axis < 3; ++axis) rows.row(axis) += draws.vector(0.15 * size_A);
    rows *= draws.rotation();
  }
  store_rows(rows, crystal.cell_A);
}

void draw_spot_shape(Draws& draws, bb_crystal& crystal) {
  crystal.shape = draws.integer(BB_SQUARE, BB_TOPHAT);
  const std::uint32_t most_cells = draws.one_of({4, 12, 100, 20000});
  for (std::uint32_t& count : crystal.cell_count) count = draws.count(most_cells);
  const Vector3d cells(crystal.cell_count[0], crystal.cell_count[1], crystal.cell_count[2]);
  Matrix3d metric = cells.asDiagonal();
  if (draws.chance(0.3)) metric *= draws.rotation();
  if (draws.chance(0.3)) metric *= draws.magnitude(0.3, 3);
  store_rows(metric, crystal.spot_metric);
  crystal.spot_cutoff = crystal.shape == BB_TOPHAT  ? 0.3969
                        : crystal.shape == BB_GAUSS ? draws.one_of({22.05, 469.0})
                                                    : std::numeric_limits<double>::infinity();
  crystal.gauss_floor = draws.one_of({1e-60, 1e-16, 1e-6});
}

// Of the first phi step and domain.
Vector3d index_at(const Crystal& crystal, const Vector3d& q_per_A) {
  bb_crystal view = crystal.settings;
  view.domains = crystal.domains.data();
  view.domain_count = view.phi_count = 1;
  return reference::turned_cells(view).front() * q_per_A;
}

// Stretches the cell so that q is on a lattice point, or on some axes half-way to the next.
void aim_cell_at(Draws& draws, const Vector3d& q_per_A, Crystal& crystal) {
  const Vector3d index = index_at(crystal, q_per_A);
  const double half_way_chance = draws.one_of({0.0, 0.5});
  for (int axis = 0; axis < 3; ++axis) {
    const double target = std::round(index[axis]) + (draws.chance(half_way_chance) ? 0.5 : 0);
    if (std::abs(index[axis]) < 0.5 || std::abs(target) < 0.5) continue;
    for (double& part_A : crystal.settings.cell_A[axis]) part_A *= target / index[axis];
  }
}

// A box whose faces, and those of the part that can be interpolated, pass close to the index.
StructureFactors draw_table(Draws& draws, const Vector3d& index) {
  StructureFactors table;
  const bool is_one_amplitude = draws.chance(0.1);
  std::size_t size = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const auto margin = [&] { return is_one_amplitude ? 0 : draws.one_of({0, 1, 2, 2, 3, 3, 7}); };
    const int below = margin();
    table.first[axis] = static_cast<int>(std::round(index[axis])) - below;
    table.count[axis] = below + 1 + margin();
    size *= table.count[axis];
  }
  table.amplitudes.resize(size);
  for (double& amplitude : table.amplitudes)
    amplitude = draws.chance(0.1) ? 0 : draws.magnitude(0.1, 1e4);
  return table;
}

void draw_amplitudes(Draws& draws, const Vector3d& index, Simulation& simulation) {
  Crystal& crystal = simulation.crystal;
  crystal.tables.resize(draws.chance(0.7) ? 1 : draws.integer(2, 4));
  for (StructureFactors& table : crystal.tables) table = draw_table(draws, index);
  for (bb_source& source : simulation.beam.sources)
    source.table = draws.integer(0, crystal.tables.size() - 1);
  crystal.settings.tricubic = draws.chance(0.35) ? 1 : 0;
  crystal.settings.default_amplitude = draws.chance(0.25) ? 0 : draws.magnitude(1, 1e3);
}

// Puts the resolution limit and the spots' edge through samples.
void draw_cuts(Draws& draws, Simulation& simulation) {
  const auto some_q_per_A = [&] {
    return draw_scattering_vector_per_A(draws, simulation.detector, simulation.beam);
  };
  const double q_per_A = some_q_per_A().norm();
  if (draws.chance(0.25) && q_per_A > 1e-4) simulation.settings.dmin_A = 1 / q_per_A;
  bb_crystal& crystal = simulation.crystal.settings;
  const Vector3d index = index_at(simulation.crystal, some_q_per_A());
  const double rho_squared =
      (reference::as_matrix(&crystal.spot_metric[0][0]) * (index - reference::nearest_node(index)))
          .squaredNorm();
  if (draws.chance(0.4) && crystal.shape >= BB_GAUSS && rho_squared > 1e-3 && rho_squared < 400)
    crystal.spot_cutoff = rho_squared;
}

void draw_sampling_and_water(Draws& draws, bb_simulation& settings) {
  settings.scale = draws.chance(0.5) ? 1 : draws.magnitude(1e-3, 1e9);
  if (draws.chance(0.15)) settings.water_per_sample = draws.magnitude(1e-3, 1e9);
  if (draws.chance(0.15)) settings.water_per_pixel = draws.magnitude(1e-3, 1e9);
  if (draws.chance(0.5)) return;
  settings.solid_angle_sampling = draws.integer(BB_EVERY_SAMPLE, BB_FIRST_SAMPLE);
  settings.absorption_sampling = draws.integer(BB_EVERY_SAMPLE, BB_FIRST_SAMPLE);
  settings.polarisation_sampling = draws.integer(BB_EVERY_SAMPLE, BB_LAST_LIVE_SAMPLE);
}

}  // namespace

Simulation draw_simulation(Draws& draws) {
  Crystal crystal;
  draw_orientations(draws, crystal);
  draw_cell(draws, crystal.settings);
  draw_spot_shape(draws, crystal.settings);
  const std::size_t orientations = crystal.domains.size() / 9 * crystal.settings.phi_count;
  const Experiment experiment = draw_experiment(draws, kMostSamples / orientations);
  const Vector3d q_per_A =
      draw_scattering_vector_per_A(draws, experiment.detector, experiment.beam);
  if (draws.chance(0.8)) aim_cell_at(draws, q_per_A, crystal);

  Simulation simulation{{}, experiment.detector, experiment.beam, crystal};
  draw_amplitudes(draws, index_at(crystal, q_per_A), simulation);
  draw_cuts(draws, simulation);
  draw_sampling_and_water(draws, simulation.settings);
  return simulation;
}

}  // namespace braggbench::random
