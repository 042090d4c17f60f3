#include "ports/common/algorithms/direct_sum/inputs.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "ports/common/algorithms/direct_sum/mate_pairs.hpp"
#include "ports/common/algorithms/direct_sum/placements.hpp"

namespace braggbench::ports {
namespace {

std::uint32_t mates_among(std::uint32_t placements) {
  std::uint32_t mates = kMostMates;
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
  return {on_device_,
          plan_.place(placements_of(*problem_, problem_->symmetry, problem_->symmetry_count)),
          problem_->copy_count * problem_->symmetry_count};
}

template <class Real>
Sites<Real> DirectSumInputs::plan_sites(const std::uint32_t* atoms, std::uint32_t atom_count,
                                        std::vector<Placement> placements,
                                        std::uint32_t positions_per_site) {
  Sites<Real> sites{};
  sites.atoms = atoms;
  sites.placement_count = static_cast<std::uint32_t>(placements.size());
  sites.positions_per_site = positions_per_site;
  if (atom_count == 0) return sites;
  sites.placements = plan_.place(std::move(placements));
  sites.position_count = atom_count * sites.placement_count;
  sites.positions = plan_.allocate<Position>(sites.position_count);
  sites.weights = plan_.allocate<SiteWeight<Real>>(sites.position_count / positions_per_site);
  return sites;
}

template <class Real>
TunedDirectSum<Real> DirectSumInputs::plan_tuned() {
  const bb_direct_sum& problem = *problem_;
  // A counting sort, by kind of displacement and then by species.
  const std::uint32_t species = problem.species_count;
  const auto class_of = [&](std::uint32_t number) {
    const bb_atom& atom = problem.atoms[number];
    return atom.species + (atom.anisotropic != 0 ? 0 : species);
  };
  std::vector<std::uint32_t> starts(2 * species + 1);
  for (std::uint32_t atom = 0; atom < problem.atom_count; ++atom) ++starts[class_of(atom) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> order(problem.atom_count);
  std::vector<std::uint32_t> next = starts;
  for (std::uint32_t atom = 0; atom < problem.atom_count; ++atom)
    order[next[class_of(atom)]++] = atom;

  plan_.clear();
  const std::uint32_t* atoms = plan_.place(std::move(order));
  const std::uint32_t anisotropic_atoms = starts[species];
  const std::vector<Placement> single =
      placements_of(problem, problem.symmetry, problem.symmetry_count);
  const std::uint32_t mates = mates_among(single.size());
  const MatePairs pairs = pair_mates(problem.symmetry, problem.symmetry_count);
  const bool is_paired = pairs.pairs_per_site != 0;
  TunedDirectSum<Real> tuned{};
  tuned.problem = on_device_;
  tuned.anisotropic = plan_sites<Real>(atoms, anisotropic_atoms, single, mates);
  tuned.decays = plan_.allocate<AnisotropicDecay<Real>>(tuned.anisotropic.position_count);
  tuned.isotropic = plan_sites<Real>(
      atoms + anisotropic_atoms, problem.atom_count - anisotropic_atoms,
      is_paired ? placements_of(problem, pairs.operators.data(), pairs.operators.size()) : single,
      is_paired ? 1 + pairs.pairs_per_site : mates);

  std::vector<SpeciesRun> runs;
  const auto add_runs = [&](const Sites<Real>& sites, SiteKind kind, const std::uint32_t* start) {
    for (std::uint32_t number = 0; number < species; ++number) {
      const std::uint32_t first = tuned.site_count;
      tuned.site_count +=
          (start[number + 1] - start[number]) * (sites.placement_count / sites.positions_per_site);
      if (tuned.site_count != first) runs.push_back({{first, tuned.site_count}, number, kind});
    }
  };
  add_runs(tuned.anisotropic, SiteKind::kAnisotropic, starts.data());
  tuned.anisotropic_site_count = tuned.site_count;
  add_runs(tuned.isotropic, is_paired ? SiteKind::kPaired : SiteKind::kIsotropic, &starts[species]);
  tuned.run_count = static_cast<std::uint32_t>(runs.size());
  tuned.runs = plan_.place(std::move(runs));
  return tuned;
}

template <class Real>
Partition DirectSumInputs::partition(const TunedDirectSum<Real>& tuned, const Capacity& capacity) {
  const std::uint64_t groups = divide_up(problem_->index_count, capacity.lanes);
  const std::uint64_t sites_per_slice =
      std::max(divide_up(tuned.site_count, divide_up(capacity.pieces, groups)),
               divide_up(std::uint64_t{capacity.least_positions} * tuned.site_count,
                         tuned.position_count()));
  const std::uint64_t slices = divide_up(tuned.site_count, sites_per_slice);
  return {groups, static_cast<std::uint32_t>(slices), static_cast<std::uint32_t>(sites_per_slice),
          plan_.allocate<Complex64>(slices * problem_->index_count)};
}

template TunedDirectSum<double> DirectSumInputs::plan_tuned();
template TunedDirectSum<float> DirectSumInputs::plan_tuned();
template Partition DirectSumInputs::partition(const TunedDirectSum<double>&, const Capacity&);
template Partition DirectSumInputs::partition(const TunedDirectSum<float>&, const Capacity&);

}  // namespace braggbench::ports
