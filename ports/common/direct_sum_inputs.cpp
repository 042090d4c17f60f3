#include "ports/common/direct_sum_inputs.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace braggbench::ports {
namespace {

Mat3 operator*(const Mat3& a, const Mat3& b) { return {a.x * b, a.y * b, a.z * b}; }

// x = R A (M r + v) + T
std::vector<Placement> placements_of(const bb_direct_sum& problem) {
  std::vector<Placement> placements;
  std::for_each_n(problem.copies, problem.copy_count, [&](const bb_operator& copy) {
    std::for_each_n(problem.symmetry, problem.symmetry_count, [&](const bb_operator& symmetry) {
      const Mat3 turned = as_mat3(symmetry.matrix) * as_mat3(problem.fractionalise_per_A);
      placements.push_back(
          {turned * as_mat3(copy.matrix), turned * as_vec3(copy.shift) + as_vec3(symmetry.shift)});
    });
  });
  return placements;
}

// As many as possible, but few enough to be summed in float.
std::uint32_t mates_among(std::uint32_t placements) {
  std::uint32_t mates = 24;
  while (placements % mates != 0) --mates;
  return mates;
}

std::uint64_t divide_up(std::uint64_t count, std::uint64_t by) { return (count + by - 1) / by; }

}  // namespace

void DirectSumInputs::load(const bb_direct_sum& problem, std::uint64_t unchanged_parts) {
  const bb_direct_sum before = std::exchange(on_device_, problem);
  problem_ = &problem;
  const auto refresh = [&](DeviceArrays& arrays, std::uint64_t part, auto* kept, auto* host,
                           std::size_t count) {
    if ((unchanged_parts & part) != 0 && arrays.holds_copies()) return kept;
    arrays.clear();
    return arrays.place(host, count);
  };
  on_device_.atoms =
      refresh(atoms_, BB_PART_ATOMS, before.atoms, problem.atoms, problem.atom_count);
  on_device_.indices =
      refresh(indices_, BB_PART_INDICES, before.indices, problem.indices, 3 * problem.index_count);
  others_.clear();
  on_device_.species = others_.place(problem.species, problem.species_count);
  on_device_.cell_shifts =
      others_.place(problem.cell_shifts, std::size_t{3} * problem.cell_shift_count);
  on_device_.copies = on_device_.symmetry = nullptr;  // kernels use the placements
}

DirectSumScene DirectSumInputs::plan_baseline() {
  plan_.clear();
  return {on_device_, plan_.place(placements_of(*problem_)),
          problem_->copy_count * problem_->symmetry_count};
}

template <class Real>
TunedDirectSum<Real> DirectSumInputs::plan_tuned() {
  TunedDirectSum<Real> tuned{};
  tuned.scene = plan_baseline();
  tuned.mates = mates_among(tuned.scene.placement_count);
  const std::uint32_t sites_per_atom = tuned.scene.placement_count / tuned.mates;
  tuned.site_count = problem_->atom_count * sites_per_atom;

  // A counting sort, by kind of displacement and then by species.
  const std::uint32_t species = problem_->species_count;
  const auto kind_of = [&](std::uint32_t atom) {
    return problem_->atoms[atom].species + (problem_->atoms[atom].anisotropic != 0 ? 0 : species);
  };
  std::vector<std::uint32_t> starts(2 * species + 1);
  for (std::uint32_t atom = 0; atom < problem_->atom_count; ++atom) ++starts[kind_of(atom) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const std::size_t anisotropic_atoms = starts[species];
  std::vector<SpeciesRun> runs;
  for (std::uint32_t kind = 0; kind < 2 * species; ++kind) {
    if (starts[kind] == starts[kind + 1]) continue;
    runs.push_back({{starts[kind] * sites_per_atom, starts[kind + 1] * sites_per_atom},
                    kind % species,
                    kind < species});
  }
  std::vector<std::uint32_t> order(problem_->atom_count);
  for (std::uint32_t atom = 0; atom < problem_->atom_count; ++atom)
    order[starts[kind_of(atom)]++] = atom;

  tuned.run_count = static_cast<std::uint32_t>(runs.size());
  tuned.runs = plan_.place(std::move(runs));
  tuned.atom_order = plan_.place(std::move(order));
  tuned.positions = plan_.allocate<Position>(tuned.position_count());
  tuned.weights = plan_.allocate<SiteWeight<Real>>(tuned.site_count);
  tuned.decays =
      plan_.allocate<AnisotropicDecay<Real>>(anisotropic_atoms * tuned.scene.placement_count);
  return tuned;
}

template <class Real>
Partition DirectSumInputs::partition(const TunedDirectSum<Real>& tuned, const Capacity& capacity) {
  const std::uint64_t groups = divide_up(problem_->index_count, capacity.lanes);
  const std::uint64_t sites_per_slice =
      std::max(divide_up(tuned.site_count, divide_up(capacity.pieces, groups)),
               divide_up(capacity.least_positions, tuned.mates));
  const std::uint64_t slices = divide_up(tuned.site_count, sites_per_slice);
  return {groups, static_cast<std::uint32_t>(slices), static_cast<std::uint32_t>(sites_per_slice),
          plan_.allocate<Complex64>(slices * problem_->index_count)};
}

template TunedDirectSum<double> DirectSumInputs::plan_tuned();
template TunedDirectSum<float> DirectSumInputs::plan_tuned();
template Partition DirectSumInputs::partition(const TunedDirectSum<double>&, const Capacity&);
template Partition DirectSumInputs::partition(const TunedDirectSum<float>&, const Capacity&);

}  // namespace braggbench::ports
