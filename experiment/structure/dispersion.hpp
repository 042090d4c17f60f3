// The anomalous scattering of free atoms, from the table in tables/dispersion.tsv.
#pragma once

#include <complex>

namespace braggbench {

inline constexpr int kLastDispersiveElement = 92;
inline constexpr double kLeastDispersionEnergyEv = 500;
inline constexpr double kMostDispersionEnergyEv = 2e5;

// f' + i f'' in electrons, for an element and an energy within those limits.
std::complex<double> dispersion_of(int atomic_number, double energy_eV);

}  // namespace braggbench
