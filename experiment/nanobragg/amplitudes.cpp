#include "experiment/nanobragg/amplitudes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "experiment/structure/hkl.hpp"
#include "experiment/structure/model_amplitudes.hpp"
#include "experiment/structure/mtz.hpp"
#include "formats/decompression.hpp"
#include "reference/crystal.hpp"
#include "support/limits.hpp"
#include "support/seeded.hpp"

namespace braggbench {
namespace {

constexpr int kIndexMargin = 3;  // in indices: for interpolation, and for what a coarse grid misses

AmplitudeFile read_amplitudes(const std::string& name, const Recipe& recipe,
                              InputContext& context) {
  InputFile file = context.read(name);
  file.content = uncompressed(file);
  const double default_amplitude = recipe.flags.crystal.default_amplitude;
  if (!is_mtz(file)) {
    if (!recipe.mtz_columns.empty()) context.warn("--mtz-columns has no effect on {}", name);
    return {tabulate(read_hkl(file), default_amplitude, name), std::nullopt};
  }
  const MtzAmplitudes mtz = read_mtz(file, recipe.mtz_columns, context);
  return {tabulate(mtz.reflections, default_amplitude, name), mtz.cell};
}

// Amplitudes have two decimals, as in an hkl file, and do not depend on the box.
StructureFactors generate(const GeneratedAmplitudes& recipe, const Eigen::AlignedBox3d& seen,
                          std::uint32_t channel) {
  Miller low{};
  Miller high{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto component = static_cast<Eigen::Index>(axis);
    low[axis] = recipe.box ? (*recipe.box)[2 * axis]
                           : static_cast<int>(std::floor(seen.min()[component])) - kIndexMargin;
    high[axis] = recipe.box ? (*recipe.box)[2 * axis + 1]
                            : static_cast<int>(std::ceil(seen.max()[component])) + kIndexMargin;
  }
  StructureFactors table = filled_box(low, high, 0, "structure_factors");
  for_each_index(table, [&](const Miller& index) {
    const auto word = [&](int axis) { return static_cast<std::uint32_t>(index[axis]); };
    const double fraction = seeded_uniform(recipe.seed, {word(0), word(1), word(2), channel});
    const auto [least, most] = recipe.range;
    table.amplitudes[table.position(index)] =
        std::round(100 * (least + fraction * (most - least))) / 100;
  });
  return table;
}

// At most `limit` evenly spread numbers from 0 to count - 1, with both ends.
std::vector<std::uint32_t> spread_over(std::size_t count, std::size_t limit) {
  const std::size_t taken = std::min(count, limit);
  std::vector<std::uint32_t> numbers(taken);
  for (std::size_t n = 1; n < taken; ++n) numbers[n] = n * (count - 1) / (taken - 1);
  return numbers;
}

// Calls visit(index) on a coarse grid of pixels, for the extreme sources and turns.
template <class Visit>
void probe_indices(const Simulation& simulation, Visit visit) {
  bb_crystal crystal = simulation.crystal.settings;
  crystal.domains = simulation.crystal.domains.data();
  crystal.domain_count = simulation.crystal.domains.size() / 9;
  const std::vector<Matrix3d> cells = reference::turned_cells(crystal);
  const std::vector<bb_source>& sources = simulation.beam.sources;
  const auto [shortest, longest] = std::minmax_element(
      sources.begin(), sources.end(),
      [](const auto& a, const auto& b) { return a.wavelength_A < b.wavelength_A; });
  std::vector<bb_source> extremes{*shortest, *longest};
  for (const std::uint32_t source : spread_over(sources.size(), 8))
    extremes.push_back(sources[source]);

  const bb_detector detector = simulation.detector.view();
  const std::vector<std::uint32_t> turns = spread_over(cells.size(), 16);
  const std::size_t points_along = detector.panel_count > 16 ? 3 : 33;
  for (const bb_panel& panel : simulation.detector.panels) {
    for (const std::uint32_t slow : spread_over(panel.slow_count, points_along)) {
      for (const std::uint32_t fast : spread_over(panel.fast_count, points_along)) {
        const Vector3d direction =
            reference::trace(detector, {&panel, fast, slow}, {}, reference::kFp64).direction;
        for (const bb_source& source : extremes) {
          const Vector3d q = (direction - Vector3d(source.direction)) / source.wavelength_A;
          for (const std::uint32_t turn : turns) visit(Vector3d(cells[turn] * q));
        }
      }
    }
  }
}

// The largest |q| that is probed. The columns of `reciprocal_per_A` are a*, b* and c*.
double reach_seen_per_A(const Simulation& simulation, const Matrix3d& reciprocal_per_A) {
  double reach_per_A = 0;
  probe_indices(simulation, [&](const Vector3d& index) {
    reach_per_A = std::max(reach_per_A, (reciprocal_per_A * index).norm());
  });
  return reach_per_A;
}

// Out to the resolution that the detector sees.
ModelAmplitudes amplitudes_for(const AtomicModel& model, const Simulation& simulation) {
  if (model.has_placeholder_cell())
    reject("the structure has the placeholder 1 A cell, so it is no crystal");
  const Matrix3d to_reciprocal = fractionalising_matrix(model.structure).transpose();
  double reach_per_A = reach_seen_per_A(simulation, to_reciprocal);
  if (simulation.settings.dmin_A > 0)
    reach_per_A = std::min(reach_per_A, 1 / simulation.settings.dmin_A);
  require_fitted_range(reach_per_A / 2);
  const double room_to_interpolate_per_A = 2 * to_reciprocal.colwise().norm().sum();
  return {model, reach_per_A + room_to_interpolate_per_A};
}

}  // namespace

std::optional<AmplitudeFile> read_own_amplitudes(const Recipe& recipe, InputContext& context) {
  const Flags& flags = recipe.flags;
  if (recipe.structure) {
    if (!flags.crystal.hkl_file.empty()) reject("give either -hkl or a structure, not both");
    AtomicModel model =
        read_model(context.read(recipe.structure->file), recipe.structure->space_group, context);
    return AmplitudeFile{{}, model.cell, std::move(model)};
  }
  if (!flags.crystal.hkl_file.empty())
    return read_amplitudes(flags.crystal.hkl_file, recipe, context);
  if (recipe.amplitudes || !flags.given.contains("-dump") ||
      (flags.given.contains("-default_F") && (flags.crystal.dump_file == "/dev/null" ||
                                              !std::filesystem::exists(flags.crystal.dump_file)))) {
    return std::nullopt;
  }
  return AmplitudeFile{read_dump(context.read(flags.crystal.dump_file)), std::nullopt};
}

Eigen::AlignedBox3d indices_seen(const Simulation& simulation) {
  Eigen::AlignedBox3d seen;
  probe_indices(simulation, [&](const Vector3d& index) { seen.extend(index); });
  return seen;
}

double reach_seen_per_A(const Simulation& simulation) {
  const Matrix3d cell_A = reference::as_matrix(&simulation.crystal.settings.cell_A[0][0]);
  return reach_seen_per_A(simulation, cell_A.inverse());
}

// |h| = |a . q| <= |a| |q|
std::array<int, 6> box_for_any_orientation(const Simulation& simulation) {
  const Matrix3d cell_A = reference::as_matrix(&simulation.crystal.settings.cell_A[0][0]);
  const double reach_per_A = reach_seen_per_A(simulation);
  const Eigen::Array3i most =
      (reach_per_A * cell_A.rowwise().norm()).array().ceil().cast<int>() + kIndexMargin;
  return {-most[0], most[0], -most[1], most[1], -most[2], most[2]};
}

void assign_amplitudes(const Recipe& recipe, const std::vector<ListedSource>& sources,
                       std::optional<AmplitudeFile> own, Simulation& simulation,
                       InputContext& context) {
  const bool generated = recipe.amplitudes && !own;
  const Eigen::AlignedBox3d seen = generated ? indices_seen(simulation) : Eigen::AlignedBox3d();
  std::vector<StructureFactors>& tables = simulation.crystal.tables;
  std::optional<ModelAmplitudes> of_model;
  const auto table_for = [&](const ListedSource& source) {
    if (!source.hkl_file.empty()) return read_amplitudes(source.hkl_file, recipe, context).table;
    if (own && own->model && recipe.structure) {
      FormFactorRecipe form_factors = recipe.structure->form_factors;
      if (recipe.anomalous_per_wavelength)
        form_factors.energy_eV = kElectronVoltAngstrom / source.wavelength_A;
      if (!of_model) of_model = amplitudes_for(*own->model, simulation);
      return of_model->table(form_factors, context);
    }
    if (own) return std::move(own->table);
    if (recipe.amplitudes) return generate(*recipe.amplitudes, seen, tables.size());
    if (recipe.flags.crystal.default_amplitude == 0) {
      reject("the crystal needs structure factors: give -hkl or -default_F");
    }
    return filled_box({}, {}, recipe.flags.crystal.default_amplitude, "-default_F");
  };

  std::map<std::pair<std::string, double>, std::size_t> numbers;
  double amplitudes = 0;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const ListedSource& source = sources[s];
    const bool by_wavelength =
        source.hkl_file.empty() &&
        (generated ? recipe.amplitudes->per_wavelength : recipe.anomalous_per_wavelength);
    const auto [entry, is_new] =
        numbers.insert({{source.hkl_file, by_wavelength ? source.wavelength_A : 0}, tables.size()});
    if (is_new) {
      tables.push_back(table_for(source));
      amplitudes += static_cast<double>(tables.back().amplitudes.size());
      limits::require(amplitudes, limits::kAmplitudes, "amplitudes in all tables");
    }
    simulation.beam.sources[s].table = entry->second;
  }
}

}  // namespace braggbench
