// Conversions between the units of files and those of formulas.
#pragma once

#include <array>
#include <cstddef>
#include <numbers>

namespace braggbench {

// Written as nanoBragg writes it, since a count such as ceil(range / step) depends on the last bit.
inline constexpr double kDegreesPerRadian = 180 * std::numbers::inv_pi;

// Both take a, b, c, alpha, beta and gamma, and convert the three angles.
inline std::array<double, 6> cell_in_radians(std::array<double, 6> cell) {
  for (std::size_t n = 3; n < 6; ++n) cell[n] /= kDegreesPerRadian;
  return cell;
}
inline std::array<double, 6> cell_in_degrees(std::array<double, 6> cell) {
  for (std::size_t n = 3; n < 6; ++n) cell[n] *= kDegreesPerRadian;
  return cell;
}

inline constexpr double kElectronVoltAngstrom = 12398.42;  // energy x wavelength

}  // namespace braggbench
