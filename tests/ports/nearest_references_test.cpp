// The search through strips and bins, against trying every reference.
#include <algorithm>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include "datasets/seeded.hpp"
#include "ports/common/reference_spots.hpp"

namespace braggbench::ports {
namespace {

// In 100 x 100 mm. A power above 1 crowds them into a corner. Whole millimetres make ties.
Vec3 scattered_mm(std::uint64_t seed, std::uint64_t number, double power) {
  const auto along = [&](int axis, double length_mm) {
    return std::floor(length_mm * std::pow(seeded_uniform(seed, number, axis), power));
  };
  return {along(0, 100), along(1, 100), along(2, 5)};
}

void expect_the_nearest(std::uint32_t count, double power, std::uint32_t strips) {
  ReferenceSpots references{};
  references.strips = {{0, 1, 0}, 0, 100.0 / strips, strips};
  references.bins = {{1, 0, 0}, 0, 4, 25};
  const auto bin_of = [&](const ReferenceSpot& spot) {
    return references.bin_of(0, spot.place_mm);
  };
  std::vector<ReferenceSpot> sorted;
  std::vector<std::uint64_t> starts(strips * 25 + 1);
  for (std::uint32_t n = 0; n < count; ++n) {
    sorted.push_back({scattered_mm(1, n, power), n});
    ++starts[bin_of(sorted.back()) + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::sort(sorted.begin(), sorted.end(),
            [&](const auto& a, const auto& b) { return bin_of(a) < bin_of(b); });
  references.sorted = sorted.data();
  references.bin_starts = starts.data();

  for (int query = 0; query < 300; ++query) {
    const Vec3 place_mm = 1.25 * scattered_mm(2, query, 1) - Vec3{12, 12, 0};  // also off the edges
    std::vector<std::pair<double, std::uint64_t>> all(Neighbours::kMost, {DBL_MAX, UINT64_MAX});
    for (const auto& [at_mm, order] : sorted)
      all.emplace_back(dot(at_mm - place_mm, at_mm - place_mm), order);
    std::sort(all.begin(), all.end());
    SoloTeam team{};
    const Neighbours found = references.nearest(team, 0, place_mm);
    for (int n = 0; n < Neighbours::kMost; ++n)
      ASSERT_EQ(found.orders[n], all[n].second) << "query " << query << ", neighbour " << n;
  }
}

TEST(NearestReferences, AreThoseOfAFullSearchHoweverTheyAreSpread) {
  for (const std::uint32_t count : {0, 7, 60, 2000}) {
    for (const double power : {1, 6}) {
      for (const std::uint32_t strips : {1, 2, 11, 50}) {
        SCOPED_TRACE(testing::Message() << count << " to the power " << power << " in " << strips);
        expect_the_nearest(count, power, strips);
      }
    }
  }
}

}  // namespace
}  // namespace braggbench::ports
