#include "experiment/structure/model_amplitudes.hpp"

#include <utility>

#include "experiment/structure/direct_sum_recipe.hpp"
#include "experiment/structure/space_group.hpp"

namespace braggbench {

ModelAmplitudes::ModelAmplitudes(AtomicModel model, double reach_per_A)
    : indices_(unique_indices(model, 1 / reach_per_A)) {
  indices_.push_back({0, 0, 0});
  structure_ = std::move(model.structure);
}

ModelAmplitudes::Factors ModelAmplitudes::sum_over(Structure structure,
                                                   const InputContext& context) const {
  DirectSum sum{std::move(structure), indices_};
  require_within_limits(sum);
  return context.solve_direct_sum(sum);
}

const ModelAmplitudes::Factors& ModelAmplitudes::sum_over_species(std::uint32_t species,
                                                                  const InputContext& context) {
  if (const auto known = by_species_.find(species); known != by_species_.end())
    return known->second;
  Structure points = structure_;
  std::erase_if(points.atoms, [&](const bb_atom& atom) { return atom.species != species; });
  for (bb_atom& atom : points.atoms) atom.species = 0;
  points.species = {structure_.species[species]};
  points.species.front().c = 1;
  return by_species_[species] = sum_over(std::move(points), context);
}

StructureFactors ModelAmplitudes::table(const FormFactorRecipe& form_factors,
                                        InputContext& context) {
  Structure scattering;  // only what expand_to_p1 needs
  scattering.species = structure_.species;
  scattering.symmetry = structure_.symmetry;
  assign_form_factors(form_factors, scattering, context);
  if (without_dispersion_.empty()) {
    Structure normal = structure_;
    normal.species = scattering.species;
    for (bb_species& species : normal.species) species.f_prime = species.f_double_prime = 0;
    without_dispersion_ = sum_over(std::move(normal), context);
  }

  // F0 and each G are the conjugates at -h, and so F(-h) is the conjugate of `opposite`.
  Factors own = without_dispersion_;
  Factors opposite = without_dispersion_;
  for (std::uint32_t number = 0; number < scattering.species.size(); ++number) {
    const std::complex term(scattering.species[number].f_prime,
                            scattering.species[number].f_double_prime);
    if (term == 0.0) continue;
    const Factors& points = sum_over_species(number, context);
    for (std::size_t n = 0; n < points.size(); ++n) {
      own[n] += term * points[n];
      opposite[n] += std::conj(term) * points[n];
    }
  }
  std::vector<Reflection> given;
  given.reserve(2 * indices_.size());
  for (std::size_t n = 0; n < indices_.size(); ++n) {
    const Eigen::Vector3i h = to_vector(indices_[n]).cast<int>();
    given.push_back({{-h[0], -h[1], -h[2]}, std::abs(opposite[n])});
    given.push_back({{h[0], h[1], h[2]}, std::abs(own[n])});
  }
  return tabulate(expand_to_p1(scattering, given), 0, "the structure");
}

}  // namespace braggbench
