// The table of f' and f''.
#include "experiment/structure/dispersion.hpp"

#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

namespace braggbench {
namespace {

// An edge is where f'' rises. It never falls steeply, so no spike of its own can pass for one.
TEST(DispersionTable, HasNoSpikeAwayFromTheEdgesInStepsOfOneElectronVolt) {
  constexpr int kFirstEv = 1000;
  constexpr int kLastEv = 100000;
  for (int element = 1; element <= kLastDispersiveElement; ++element) {
    std::complex<double> before = dispersion_of(element, kFirstEv - 1);
    std::vector<double> rises_eV{kFirstEv};  // an edge may lie just below the scan
    std::vector<double> steep_eV;
    for (int energy_eV = kFirstEv; energy_eV <= kLastEv; ++energy_eV) {
      const std::complex<double> now = dispersion_of(element, energy_eV);
      const std::complex<double> slope = (now - before) * (1.0 * energy_eV);  // over log(energy)
      if (slope.imag() > 0) rises_eV.push_back(energy_eV);
      if (std::abs(slope.real()) > 5 * element) steep_eV.push_back(energy_eV);
      if (slope.imag() < -4 * now.imag() || std::abs(now.real()) > 1.6 * element)
        FAIL() << "element " << element << " has " << now << " at " << energy_eV << " eV";
      before = now;
    }
    for (const double energy_eV : steep_eV) {
      const auto near = std::lower_bound(rises_eV.begin(), rises_eV.end(), 0.97 * energy_eV);
      ASSERT_TRUE(near != rises_eV.end() && *near < 1.03 * energy_eV)
          << element << " at " << energy_eV;
    }
  }
}

TEST(DispersionTable, IsSharpAtEdges) {
  for (const auto& [element, edge_eV] : {std::pair{26, 7112.0}, {34, 12658.0}, {78, 11564.0}}) {
    EXPECT_GT(dispersion_of(element, edge_eV + 10).imag(),
              dispersion_of(element, edge_eV - 10).imag() + 3);
    EXPECT_LT(dispersion_of(element, edge_eV).real(),
              dispersion_of(element, edge_eV - 100).real() - 3);
  }
}

// Cromer and Liberman's, at copper's and molybdenum's K-alpha. Sound tables differ by that much.
TEST(DispersionTable, HasTheUsualValues) {
  EXPECT_LT(std::abs(dispersion_of(16, 8048) - std::complex(0.33, 0.56)), 0.03);
  EXPECT_LT(std::abs(dispersion_of(26, 8048) - std::complex(-1.13, 3.20)), 0.1);
  EXPECT_LT(std::abs(dispersion_of(35, 17479) - std::complex(-0.29, 2.46)), 0.08);
}

}  // namespace
}  // namespace braggbench
