#include "ports/common/algorithms/direct_sum/mate_pairs.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

namespace braggbench::ports {
namespace {

using OperatorPair = std::pair<std::uint32_t, std::uint32_t>;

// (a + sign b) / 2
bb_operator half_of(const bb_operator& a, double sign, const bb_operator& b) {
  bb_operator half{};
  for (int row = 0; row < 3; ++row) {
    half.shift[row] = (a.shift[row] + sign * b.shift[row]) / 2;
    for (int column = 0; column < 3; ++column)
      half.matrix[row][column] = (a.matrix[row][column] + sign * b.matrix[row][column]) / 2;
  }
  return half;
}

// Sets of pairs with one midpoint, which hold each operator once. The largest are taken first.
std::vector<std::vector<OperatorPair>> sets_about_midpoints(const bb_operator* symmetry,
                                                            std::uint32_t count) {
  std::map<std::array<double, 12>, std::vector<OperatorPair>> by_midpoint;
  for (std::uint32_t a = 0; a < count; ++a) {
    for (std::uint32_t b = a + 1; b < count; ++b) {
      const auto& [m, t] = half_of(symmetry[a], 1, symmetry[b]);
      by_midpoint[{m[0][0], m[0][1], m[0][2], m[1][0], m[1][1], m[1][2], m[2][0], m[2][1], m[2][2],
                   t[0], t[1], t[2]}]
          .emplace_back(a, b);
    }
  }
  std::vector<std::vector<OperatorPair>> candidates;
  candidates.reserve(by_midpoint.size());
  for (auto& [midpoint, pairs] : by_midpoint) candidates.push_back(std::move(pairs));
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });

  std::vector<bool> is_taken(count);
  std::vector<std::vector<OperatorPair>> sets;
  for (const std::vector<OperatorPair>& pairs : candidates) {
    std::vector<OperatorPair> set;
    for (const auto& [a, b] : pairs) {
      if (is_taken[a] || is_taken[b]) continue;
      is_taken[a] = is_taken[b] = true;
      set.emplace_back(a, b);
    }
    if (!set.empty()) sets.push_back(std::move(set));
  }
  return sets;
}

}  // namespace

MatePairs pair_mates(const bb_operator* symmetry, std::uint32_t count) {
  constexpr std::uint32_t kLargestGroup = 192;  // and the search is quadratic
  if (count % 2 != 0 || count > kLargestGroup) return {};
  const auto sets = sets_about_midpoints(symmetry, count);
  std::size_t common = 0;
  for (const std::vector<OperatorPair>& set : sets) common = std::gcd(common, set.size());
  MatePairs mates{{}, kMostMates / 2};
  while (common % mates.pairs_per_site != 0) --mates.pairs_per_site;

  for (const std::vector<OperatorPair>& set : sets) {
    for (std::size_t number = 0; number < set.size(); ++number) {
      const auto [a, b] = set[number];
      if (number % mates.pairs_per_site == 0)
        mates.operators.push_back(half_of(symmetry[a], 1, symmetry[b]));
      mates.operators.push_back(half_of(symmetry[a], -1, symmetry[b]));
    }
  }
  return mates;
}

}  // namespace braggbench::ports
