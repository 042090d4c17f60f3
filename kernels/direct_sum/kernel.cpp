// The kernel "direct_sum". kernels/description.hpp says what each part is for.
#include <bit>

#include "datasets/case_recipe.hpp"
#include "kernels/common/operation_counts.hpp"
#include "kernels/description.hpp"
#include "kernels/direct_sum/parts.hpp"
#include "ports/common/algorithms/direct_sum/mate_pairs.hpp"
#include "ports/common/algorithms/gridded_sum/plan.hpp"
#include "reference/crystal.hpp"
#include "reference/direct_sum.hpp"

namespace braggbench {
namespace {

// Both parts of the first and last structure factors, and of those nearest to whole indices.
Elements ends_and_peaks(const bb_direct_sum& problem) {
  constexpr std::size_t kEndIndices = 32;
  constexpr std::size_t kPeakIndices = 128;
  std::vector<std::pair<double, std::uint64_t>> ranked;
  for (std::uint64_t number = 0; number < problem.index_count; ++number) {
    const Vector3d index(problem.indices + 3 * number);
    const bool is_end = number < kEndIndices || number + kEndIndices >= problem.index_count;
    ranked.emplace_back(is_end ? -1 : (index - reference::nearest_node(index)).squaredNorm(),
                        number);
  }
  std::sort(ranked.begin(), ranked.end());
  ranked.resize(std::min(ranked.size(), 2 * kEndIndices + kPeakIndices));
  Elements elements;
  for (const auto& [distance, number] : ranked)
    elements.insert(elements.end(), {2 * number, 2 * number + 1});
  return elements;
}

// A point of a blob takes one operation for each Gaussian, a real transform of N points 5/4 N log2
// N, and a point of a window two. The density and the spectrum are each written and read once.
bb_operations least_gridded_work(const bb_direct_sum& problem, const Method& method) {
  const auto indices = static_cast<double>(problem.index_count);
  bb_operations work = bytes_moved(indices * (sizeof(FractionalIndex) + 2 * sizeof(double)));
  const auto plan =
      ports::plan_grid(problem, {method.precision != Precision::fp64, method.is_on_gpu});
  if (!plan) return work;
  const double parts = plan->has_imaginary_part ? 2 : 1;
  const auto points = static_cast<double>(plan->size.volume());
  work.fp64 =
      plan->blob_points * (4 + parts) +
      parts * (1.25 * points * std::log2(points) + 2 * indices * std::pow(plan->window_width, 3));
  work.memory_bytes +=
      2 * parts *
      static_cast<double>(8 * plan->box.count.volume() + 16 * plan->crop.count.volume());
  return work;
}

struct DirectSumKernel {
  using Data = DirectSum;
  static constexpr KernelFacts kFacts{
      .number = 3, .has_named_parts = true, .is_flattered_by_cache = false};

  static DirectSum from_case(const Case& source, std::optional<Model> /*model*/,
                             InputContext& context) {
    const DirectSumRecipe recipe = read_direct_sum_recipe(source);
    return for_case(source, [&] { return build_direct_sum(recipe, context).sum; });
  }

  static DirectSum draw(random::Draws& draws) { return random::draw_direct_sum(draws); }
  static void vary(DirectSum& sum, const Variation& variation) { vary_sum(sum, variation); }
  static Simplifications<DirectSum> simplifications(const DirectSum& sum) {
    return simplifications_of(sum);
  }

  template <class Fields>
  static void describe(const Fields& fields, DirectSum& sum) {
    using hdf5::column;
    Structure& structure = sum.structure;
    fields.field("fractionalise_per_A", structure.fractionalise_per_A);
    fields.table("species", structure.species, column("a", &bb_species::a),
                 column("b_A2", &bb_species::b_A2), column("c", &bb_species::c),
                 column("f_prime", &bb_species::f_prime),
                 column("f_double_prime", &bb_species::f_double_prime),
                 column("atomic_number", &bb_species::atomic_number),
                 column("charge", &bb_species::charge));
    fields.table("atoms", structure.atoms, column("position_A", &bb_atom::position_A),
                 column("occupancy", &bb_atom::occupancy), column("b_A2", &bb_atom::b_A2),
                 column("u_A2", &bb_atom::u_A2), column("species", &bb_atom::species),
                 column("anisotropic", &bb_atom::anisotropic));
    const auto matrix = column("matrix", &bb_operator::matrix);
    const auto shift = column("shift", &bb_operator::shift);
    fields.table("copies", structure.copies, matrix, shift);
    fields.table("symmetry", structure.symmetry, matrix, shift);
    fields.list("indices", sum.indices);
    fields.list("cell_shifts", sum.cell_shifts);
    fields.field("block", sum.block);
  }

  static void check_rules(const DirectSum& sum) { require_valid(sum); }

  static DirectSum from_view(const bb_direct_sum& view) {
    const auto* indices = reinterpret_cast<const FractionalIndex*>(view.indices);
    const auto* shifts = reinterpret_cast<const FractionalShift*>(view.cell_shifts);
    return {{std::bit_cast<std::array<double, 9>>(view.fractionalise_per_A),
             {view.species, view.species + view.species_count},
             {view.atoms, view.atoms + view.atom_count},
             {view.copies, view.copies + view.copy_count},
             {view.symmetry, view.symmetry + view.symmetry_count}},
            {indices, indices + view.index_count},
            {shifts, shifts + view.cell_shift_count},
            std::to_array(view.block)};
  }

  static void list_inputs(const bb_direct_sum& problem, ProblemInputs& inputs) {
    inputs.add("bb_direct_sum", &problem, 1, problem.species, problem.atoms, problem.copies,
               problem.symmetry, problem.indices, problem.cell_shifts);
    inputs.add("species", problem.species, problem.species_count);
    inputs.add("copies", problem.copies, problem.copy_count);
    inputs.add("symmetry", problem.symmetry, problem.symmetry_count);
    inputs.add("cell_shifts", problem.cell_shifts, std::size_t{3} * problem.cell_shift_count);
    inputs.add("indices", problem.indices, 3 * problem.index_count);
    inputs.add("atoms", problem.atoms, problem.atom_count);
  }

  static std::vector<Oracle> oracles(const bb_direct_sum& view) {
    static constexpr std::array kParts{"Re F", "Im F"};
    const auto describe = [&view](std::uint64_t element) {
      const double* index = view.indices + 3 * (element / 2);
      return fmt::format("{}({:g}, {:g}, {:g})", kParts[element % 2], index[0], index[1], index[2]);
    };
    return {{evaluator_of<reference::DirectSum>(view),
             [&view](std::uint64_t) { return ends_and_peaks(view); }, describe, std::nullopt,
             nullptr, kParts}};
  }

  static bb_operations least_work(const DirectSum& problem, const Method& method) {
    const Precision precision = method.precision;
    if (method.variant.starts_with("gridded")) return least_gridded_work(problem.view(), method);
    bb_operations work = bytes_moved(static_cast<double>(problem.outputs().front().size_bytes()));
    const bb_direct_sum view = problem.view();
    const double pairs_per_site =
        ports::pair_mates(view.symmetry, view.symmetry_count).pairs_per_site;
    const auto isotropic = std::count_if(view.atoms, view.atoms + view.atom_count,
                                         [](const bb_atom& atom) { return atom.anisotropic == 0; });
    const double terms = problem.work().count;
    const double pairs =
        pairs_per_site == 0 ? 0 : terms / 2 * static_cast<double>(isotropic) / view.atom_count;
    const double phasors = terms - 2 * pairs + pairs / std::max(pairs_per_site, 1.0);
    const bool is_fp64 = precision == Precision::fp64;
    add_cost(work, phasors, is_fp64 ? Cost{30} : Cost{3, 4, 2}, precision);
    add_cost(work, pairs, is_fp64 ? Cost{17} : Cost{3, 3, 1}, precision);
    return work;
  }

  // The work is the product of the indices and the atoms, but the bytes are their sum.
  static std::vector<DirectSum> lighter_pieces(const DirectSum& whole) {
    DirectSum all_indices = whole;
    all_indices.structure.atoms.resize(1);
    all_indices.structure.copies = all_indices.structure.symmetry = {kIdentity};
    all_indices.cell_shifts.resize(1);
    DirectSum all_atoms = whole;
    all_atoms.indices.resize(1);
    return {all_indices, all_atoms};
  }

  static std::optional<DirectSum> heavier(const DirectSum& whole) {
    DirectSum more = whole;
    for (int step = 1; step < kHeavierFactor; ++step) {
      for (bb_operator copy : whole.structure.copies) {
        copy.shift[0] += 0.1 * step;
        more.structure.copies.push_back(copy);
      }
    }
    return more;
  }

  static std::vector<DirectSum> with_empty_outputs(const DirectSum& /*whole*/) { return {}; }
};

}  // namespace

Kernel direct_sum_kernel() { return kernel_from<DirectSumKernel>(); }

}  // namespace braggbench
