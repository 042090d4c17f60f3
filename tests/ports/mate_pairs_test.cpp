#include "ports/common/algorithms/direct_sum/mate_pairs.hpp"

#include <numbers>

#include <gmock/gmock.h>

#include "experiment/structure/space_group.hpp"

namespace braggbench::test {
namespace {

using Numbers = std::array<double, 12>;

// a + sign b, with the shifts rounded
Numbers combined(const bb_operator& a, double sign, const bb_operator& b) {
  Numbers numbers{};
  for (int n = 0; n < 9; ++n) numbers[n] = a.matrix[n / 3][n % 3] + sign * b.matrix[n / 3][n % 3];
  for (int n = 0; n < 3; ++n) numbers[9 + n] = std::round(12e9 * (a.shift[n] + sign * b.shift[n]));
  return numbers;
}

std::vector<bb_operator> operators_of(const std::string& symbol) {
  constexpr double kRight = std::numbers::pi / 2;
  const double gamma = symbol[2] == '3' || symbol[2] == '6' ? kRight * 4 / 3 : kRight;
  InputContext context;
  return empty_model({50, 50, 50, kRight, kRight, gamma}, {symbol}, "test", context)
      .structure.symmetry;
}

TEST(MatePairs, HoldEachOperatorOnce) {
  for (const char* symbol : {"P -1", "C 1 2 1", "P 21 21 21", "P 61", "P 63", "P 43 21 2",
                             "P 32 2 1", "F 4 3 2", "F m -3 m"}) {
    const std::vector<bb_operator> symmetry = operators_of(symbol);
    const ports::MatePairs pairs = ports::pair_mates(symmetry.data(), symmetry.size());
    ASSERT_GT(pairs.pairs_per_site, 0) << symbol;
    std::vector<Numbers> expected;
    expected.reserve(symmetry.size());
    for (const bb_operator& mate : symmetry) expected.push_back(combined(mate, 0, mate));
    std::vector<Numbers> found;
    for (std::size_t site = 0; site < pairs.operators.size(); site += 1 + pairs.pairs_per_site) {
      for (std::size_t pair = 1; pair <= pairs.pairs_per_site; ++pair) {
        for (const double sign : {1, -1})
          found.push_back(combined(pairs.operators[site], sign, pairs.operators[site + pair]));
      }
    }
    EXPECT_THAT(found, testing::UnorderedElementsAreArray(expected)) << symbol;
  }
}

TEST(MatePairs, ShareAMidpointAboutOneAxis) {
  const auto pairs_per_site = [](const std::string& symbol) {
    const std::vector<bb_operator> symmetry = operators_of(symbol);
    return ports::pair_mates(symmetry.data(), symmetry.size()).pairs_per_site;
  };
  EXPECT_EQ(pairs_per_site("P 63"), 3);
  EXPECT_EQ(pairs_per_site("P 4"), 2);
  EXPECT_EQ(pairs_per_site("P 21 21 21"), 1);
  EXPECT_EQ(pairs_per_site("P 3"), 0);
}

}  // namespace
}  // namespace braggbench::test
