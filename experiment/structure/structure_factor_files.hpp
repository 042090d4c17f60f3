// Calculated structure factors as files. docs/simulate.md describes them.
#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include "experiment/structure/direct_sum_recipe.hpp"
#include "experiment/structure/hkl.hpp"

namespace braggbench {

using ComplexFactors = std::span<const std::complex<double>>;

bool has_whole_indices(const DirectSum& sum);
// Whether the sum is that of a crystal with its space group: the cells differ by whole
// translations.
bool keeps_symmetry(const DirectSum& sum);

// Amplitudes on all indices that symmetry gives. Requires has_whole_indices.
std::vector<Reflection> p1_amplitudes(const DirectSum& sum, ComplexFactors factors);

std::string encode_factors_tsv(const DirectSum& sum, ComplexFactors factors);
std::string encode_factors_hdf5(const DirectSumInput& input, ComplexFactors factors,
                                std::span<const double> photons);
// These two require has_whole_indices.
std::string encode_factors_hkl(const DirectSum& sum, ComplexFactors factors);
std::string encode_factors_mtz(const DirectSumInput& input, ComplexFactors factors);

}  // namespace braggbench
