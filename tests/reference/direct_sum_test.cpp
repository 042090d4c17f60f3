// Structure factors that can be worked out by hand.
#include "reference/direct_sum.hpp"

#include <cmath>
#include <numbers>

#include <gtest/gtest.h>

#include "model/direct_sum.hpp"

namespace braggbench::test {
namespace {

using Complex = std::complex<double>;
using std::numbers::pi;

// A point of 7 electrons at (0.1, 0.2, 0.3) in a cube of 10 A.
DirectSum one_point(FractionalIndex index) {
  DirectSum sum;
  sum.structure.fractionalise_per_A = {0.1, 0, 0, 0, 0.1, 0, 0, 0, 0.1};
  sum.structure.species = {{{}, {}, 7, 0, 0, 7, 0}};
  sum.structure.atoms = {{{1, 2, 3}, 1, 0, {}, 0, 0}};
  sum.indices = {index};
  return sum;
}

reference::ComplexEstimate estimate_of(const DirectSum& sum,
                                       reference::Rounding rounding = reference::kFp64) {
  const bb_direct_sum view = sum.view();
  return reference::DirectSum(view, rounding).structure_factor(0);
}

void expect_factor(const DirectSum& sum, Complex expected) {
  EXPECT_LT(std::abs(estimate_of(sum).value - expected), 1e-12 * (1 + std::abs(expected)));
}

TEST(DirectSum, APointGivesAPlaneWaveOfPositiveSign) {
  expect_factor(one_point({1, 0.5, -2}), std::polar(7.0, 2 * pi * (0.1 + 0.1 - 0.6)));
}

TEST(DirectSum, OccupancyAndBFactorDampTheAnomalousTermsToo) {
  DirectSum sum = one_point({10, 0, 0});  // s = 1/2
  sum.structure.species[0].f_prime = -2;
  sum.structure.species[0].f_double_prime = 3;
  sum.structure.atoms[0].occupancy = 0.5;
  sum.structure.atoms[0].b_A2 = 8;
  expect_factor(sum, 0.5 * std::exp(-2) * Complex(5, 3));
}

TEST(DirectSum, ATensorTurnsWithItsAtomAndReplacesB) {
  DirectSum sum = one_point({10, 0, 0});
  sum.structure.atoms[0] = {{0, 0, 0}, 1, 50, {0.1, 0.02, 0.3, 0, 0, 0}, 0, 1};
  const bb_operator quarter_turn{{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}, {}};
  const double expected = 7 * (std::exp(-2 * pi * pi * 0.1) + std::exp(-2 * pi * pi * 0.02));
  DirectSum by_copy = sum;
  by_copy.structure.copies.push_back(quarter_turn);
  expect_factor(by_copy, expected);
  sum.structure.symmetry.push_back(quarter_turn);
  expect_factor(sum, expected);
}

TEST(DirectSum, CentringCancelsOnlyAtWholeIndices) {
  DirectSum sum = one_point({1, 0, 0});
  sum.structure.symmetry.push_back(kIdentity);
  sum.structure.symmetry[1].shift[0] = 0.5;
  expect_factor(sum, 0);
  sum.indices = {{0.5, 0, 0}};
  expect_factor(sum, std::polar(7.0, 0.1 * pi) * Complex(1, 1));
}

TEST(DirectSum, ABlockEqualsTheListOfItsCells) {
  for (const FractionalIndex index : {FractionalIndex{3, -2, 1}, {2.37, -1.5, 1 + 0x1p-40}}) {
    DirectSum block = one_point(index);
    DirectSum list = block;
    block.block = {2, 3, 4};
    list.cell_shifts.clear();
    for (const double u : {0, 1}) {
      for (const double v : {0, 1, 2}) {
        for (const double w : {0, 1, 2, 3}) list.cell_shifts.push_back({u, v, w});
      }
    }
    expect_factor(block, estimate_of(list).value);
  }
}

TEST(DirectSum, BoundsAreSmallSharesOfTheTermsModuli) {
  EXPECT_LT(estimate_of(one_point({20, -30, 10})).error, 7 * 1e-12);
  EXPECT_LT(estimate_of(one_point({20, -30, 10}), reference::kMixed).error, 7 * 1e-5);
}

}  // namespace
}  // namespace braggbench::test
