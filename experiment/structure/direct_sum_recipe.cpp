#include "experiment/structure/direct_sum_recipe.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <Eigen/Eigenvalues>

#include "experiment/structure/space_group.hpp"
#include "experiment/structure/structure_factor_files.hpp"
#include "formats/text/text_table.hpp"
#include "reference/crystal.hpp"
#include "support/limits.hpp"
#include "support/seeded.hpp"

namespace braggbench {
namespace {

// In a scan along the first axis, the second and third columns stay the same.
bool starts_with_row_numbers(const std::vector<std::array<double, 3>>& triples) {
  const std::array<double, 3>& first = triples.front();
  bool is_scan = true;
  for (std::size_t n = 0; n < triples.size(); ++n) {
    if (triples[n][0] != first[0] + static_cast<double>(n)) return false;
    is_scan = is_scan && triples[n][1] == first[1] && triples[n][2] == first[2];
  }
  return triples.size() >= 3 && (first[0] == 0 || first[0] == 1) && !is_scan;
}

std::vector<std::array<double, 3>> read_triples(const InputFile& file, const std::string& layout,
                                                const std::vector<TableColumn>& named) {
  TextTable table(file, layout, named, TextTable::RowStart::indices);
  std::vector<std::array<double, 3>> triples;
  // Further columns, such as an earlier F, are passed over; but every row must have as many.
  std::size_t columns = 0;
  for (auto row = table.next_row(3, SIZE_MAX); !row.empty();
       row = table.next_row(columns, columns)) {
    columns = row.size();
    if (!(Vector3d(row.data()).norm() <= limits::kIndex))
      table.reject_row(fmt::format("it is over the limit of {:.0f}", limits::kIndex));
    triples.push_back({row[0], row[1], row[2]});
  }
  if (columns > 3 && starts_with_row_numbers(triples)) {
    reject(
        "{}: its first column counts the rows, so it may not be part of {}; name the columns in a "
        "header",
        file.path.string(), layout);
  }
  return triples;
}

std::vector<FractionalIndex> generate_indices(const GeneratedIndices& recipe) {
  std::vector<FractionalIndex> indices(recipe.count);
  for (std::uint32_t number = 1; number < recipe.count; ++number) {  // the first stays (0, 0, 0)
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
      const double index = recipe.limit * (2 * seeded_uniform(recipe.seed, number, axis) - 1);
      // Fractional ones lie at every distance from a node, down to the last bits.
      const double offset = recipe.fractional
                                ? std::ldexp(index - std::round(index),
                                             -static_cast<int>(std::max(number % 90, 45U) - 45))
                                : 0;
      indices[number][axis] = std::round(index) + offset;
    }
  }
  return indices;
}

// The geometry is that of a simulation of the same cell with the same flags.
FringeDetector lay_out_detector(const DirectSumRecipe& recipe, DirectSumInput& input,
                                InputContext& context) {
  Recipe simulated;
  simulated.flags = recipe.detector_flags.value_or(Flags());
  Flags& flags = simulated.flags;
  for (const char* flag : {"-hkl", "-default_F", "-cell", "-round_xtal", "-gauss_xtal",
                           "-tophat_spots", "-water", "-dmin", "-dump"}) {
    if (flags.given.contains(flag)) reject("{} does not apply to a direct sum over a model", flag);
  }
  flags.warn_unused(context, {"-floatfile", "-intfile", "-noisefile", "-pgmfile"},
                    "here; use --out");
  flags.crystal.cell = input.cell;
  flags.crystal.default_amplitude = 1;
  flags.detector.oversample = flags.detector.oversample.value_or(1);
  Exposure exposure = build_exposure(simulated, context);
  const Simulation problem = std::move(exposure.spots).value_or(Simulation());
  const auto view = problem.view();
  if (problem.work().count != static_cast<double>(view.detector->pixel_count)) {
    reject(
        "a direct-sum image has one index a pixel: no oversampling, thickness, divergence, "
        "dispersion, rotation or mosaic");
  }
  if (recipe.block) {
    flags.warn_unused(context, {"-N", "-Na", "-Nb", "-Nc", "-xtalsize"}, "beside a block");
  } else {
    std::copy_n(view.crystal->cell_count, 3, input.sum.block.begin());
  }

  FringeDetector fringes{exposure.facts, std::move(exposure.detector), {}};
  const bb_source& source = view.beam->sources[0];
  const Matrix3d cell = reference::turned_cells(*view.crystal).front();
  limits::require(static_cast<double>(view.detector->pixel_count), limits::kAmplitudes,
                  "pixels of a direct sum");
  for (std::uint64_t element = 0; element < view.detector->pixel_count; ++element) {
    const reference::Ray ray = reference::trace(
        *view.detector, reference::locate(*view.detector, element), {}, reference::kFp64);
    store(cell * (ray.direction - Vector3d(source.direction)) / source.wavelength_A,
          input.sum.indices.emplace_back().data());
    const double photons = BB_ELECTRON_RADIUS_SQUARED_M2 * view.beam->fluence_per_m2 *
                           ray.solid_angle.value * ray.absorbed.value *
                           reference::polarisation(*view.beam, source, ray, reference::kFp64).value;
    fringes.photons_per_electron_squared.push_back(
        reference::is_masked(*view.detector, element) ? 0 : photons);
  }
  return fringes;
}

// The least B, in any direction, of any atom or Gaussian of a form factor.
double least_b_A2(const Structure& structure) {
  double atoms = 0;
  for (const bb_atom& atom : structure.atoms) {
    const double* u = atom.u_A2;
    Eigen::SelfAdjointEigenSolver<Matrix3d> tensor;
    tensor.computeDirect(
        (Matrix3d() << u[0], u[3], u[4], u[3], u[1], u[5], u[4], u[5], u[2]).finished(),
        Eigen::EigenvaluesOnly);
    atoms = std::min(atoms, atom.anisotropic != 0
                                ? 8 * std::numbers::pi * std::numbers::pi * tensor.eigenvalues()[0]
                                : atom.b_A2);
  }
  double gaussians = 0;
  for (const bb_species& species : structure.species)
    gaussians = std::min(gaussians, *std::min_element(species.b_A2, species.b_A2 + 4));
  return atoms + gaussians;
}

void require_lone_molecule(const std::string& file, const DirectSum& sum, InputContext& context) {
  if (sum.block != std::array<std::uint32_t, 3>{1, 1, 1})
    reject("{} has the placeholder 1 A cell, so it is no crystal, and has no block of cells", file);
  context.warn(
      "{} has the placeholder 1 A cell; F is the lone molecule's transform, with indices in 1/A",
      file);
}

}  // namespace

double largest_s_per_A(const DirectSum& sum) {
  const Matrix3d fractionalise = fractionalising_matrix(sum.structure);
  double largest = 0;
  for (const FractionalIndex& index : sum.indices)
    largest = std::max(largest, (fractionalise.transpose() * to_vector(index)).norm() / 2);
  return largest;
}

void require_within_limits(const DirectSum& sum) {
  const Structure& structure = sum.structure;
  limits::require(static_cast<double>(structure.atoms.size()) *
                      static_cast<double>(structure.copies.size() * structure.symmetry.size()),
                  limits::kAtomsInCell, "atoms in the cell, with all copies");
  limits::require(static_cast<double>(sum.indices.size()), limits::kAmplitudes, "indices");
  limits::require(static_cast<double>(sum.cell_shifts.size()), limits::kAtomsInCell,
                  "listed cells");

  const auto farthest = [](const auto& list, const auto& vector_of) {
    double distance = 0;
    for (const auto& entry : list) distance = std::max(distance, Vector3d(vector_of(entry)).norm());
    return distance;
  };
  const double radius_A =
      farthest(structure.atoms, [](const bb_atom& atom) { return atom.position_A; }) +
      farthest(structure.copies, [](const bb_operator& copy) { return copy.shift; });
  const double shift_turns =
      farthest(structure.symmetry, [](const bb_operator& op) { return op.shift; }) *
      farthest(sum.indices, [](const FractionalIndex& index) { return index.data(); });
  const double s_per_A = largest_s_per_A(sum);
  limits::require(2 * s_per_A * radius_A + shift_turns, limits::kTurns,
                  "turns in the largest phase (indices x positions)");
  if (-least_b_A2(structure) * s_per_A * s_per_A > 50) {
    reject("a negative displacement grows beyond any meaning at sin(theta)/lambda = {:.3g}",
           s_per_A);
  }
}

DirectSumInput build_direct_sum(const DirectSumRecipe& recipe, InputContext& context) {
  const std::array sources{!recipe.indices.empty(), !recipe.index_file.empty(),
                           recipe.dmin_A.has_value(), recipe.generated_indices.has_value(),
                           recipe.detector_flags.has_value()};
  if (std::count(sources.begin(), sources.end(), true) != 1) {
    reject(
        "the indices must come from exactly one of a file (--indices), a resolution (--dmin) or a "
        "detector's flags");
  }
  AtomicModel model = recipe.generated_model ? generate_model(*recipe.generated_model, context)
                                             : read_model(context.read(recipe.structure.file),
                                                          recipe.structure.space_group, context);
  assign_form_factors(recipe.structure.form_factors, model.structure, context);
  if (recipe.pack) pack_symmetry_copies(model.structure);

  DirectSumInput input{model.cell, model.space_group, {}, {}};
  DirectSum& sum = input.sum;
  sum.indices = recipe.indices;
  sum.block = recipe.block.value_or(sum.block);
  if (!recipe.cell_shifts.empty()) sum.cell_shifts = recipe.cell_shifts;
  if (!recipe.cell_shift_file.empty())
    sum.cell_shifts = read_triples(context.read(recipe.cell_shift_file), "u v w",
                                   {{{"u", "x"}}, {{"v", "y"}}, {{"w", "z"}}});
  if (!recipe.index_file.empty())
    sum.indices = read_triples(context.read(recipe.index_file), "h k l", index_columns());
  if (recipe.dmin_A) {
    AtomicModel unit = model;
    if (!keeps_symmetry(sum)) unit.space_group = "P 1";
    sum.indices = unique_indices(unit, *recipe.dmin_A);
  }
  if (recipe.generated_indices) sum.indices = generate_indices(*recipe.generated_indices);
  if (recipe.detector_flags) input.fringes = lay_out_detector(recipe, input, context);
  if (model.has_placeholder_cell()) require_lone_molecule(recipe.structure.file, sum, context);
  if (sum.indices.empty()) reject("no reflection lies within that resolution");
  sum.structure = std::move(model.structure);

  require_within_limits(sum);
  if (!recipe.generated_model) require_fitted_range(largest_s_per_A(sum));
  return input;
}

}  // namespace braggbench
