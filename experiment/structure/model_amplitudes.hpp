// Tables of amplitudes from an atomic model, at any number of energies.
#pragma once

#include <complex>
#include <map>
#include <vector>

#include "experiment/structure/atomic_model.hpp"
#include "experiment/structure/form_factors.hpp"
#include "model/simulation.hpp"

namespace braggbench {

// F = F0 + sum over the elements of (f' + i f'') G, where G is the sum over that element's atoms
// with a form factor of 1. So all energies together cost two sums over the atoms.
class ModelAmplitudes {
 public:
  // Every index out to |q| = `reach_per_A`, and F(000).
  ModelAmplitudes(AtomicModel model, double reach_per_A);

  // The recipes of one object may differ only in their f' and f''.
  StructureFactors table(const FormFactorRecipe& form_factors, InputContext& context);

 private:
  using Factors = std::vector<std::complex<double>>;

  [[nodiscard]] Factors sum_over(Structure structure, const InputContext& context) const;
  const Factors& sum_over_species(std::uint32_t species, const InputContext& context);

  Structure structure_;
  std::vector<FractionalIndex> indices_;  // one of each Friedel pair
  Factors without_dispersion_;
  std::map<std::uint32_t, Factors> by_species_;
};

}  // namespace braggbench
