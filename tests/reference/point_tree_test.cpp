#include "reference/point_tree.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

namespace braggbench::reference {
namespace {

using Ranking = std::vector<std::pair<double, std::size_t>>;

Ranking by_looking_at_all(const std::vector<Eigen::Vector3d>& points, const Eigen::Vector3d& place,
                          std::size_t count, double radius) {
  Ranking all;
  for (std::size_t number = 0; number < points.size(); ++number) {
    const double distance = (points[number] - place).norm();
    if (distance <= radius) all.emplace_back(distance, number);
  }
  std::sort(all.begin(), all.end());
  all.resize(std::min(count, all.size()));
  return all;
}

// On a coarse grid many points are equally near, and some coincide.
TEST(PointTree, FindsWhatALookAtEveryPointFinds) {
  for (const unsigned size : {0, 1, 2, 3, 50, 2000}) {
    std::mt19937 random(size);
    const auto on_the_grid = [&] {
      Eigen::Vector3d point;
      for (double& coordinate : point) coordinate = 0.1 * static_cast<double>(random() % 12);
      return point;
    };
    std::vector<Eigen::Vector3d> points(size);
    std::generate(points.begin(), points.end(), on_the_grid);
    const PointTree tree(points);
    for (std::size_t count = 0; count < 60; ++count) {
      for (const double radius : {0.0, 0.3, HUGE_VAL}) {
        const Eigen::Vector3d place = on_the_grid();
        Ranking found;
        for (const auto& [distance, number] : tree.nearest(place, count, radius))
          found.emplace_back(distance, number);
        ASSERT_EQ(found, by_looking_at_all(points, place, count, radius)) << size << " points";
      }
    }
  }
}

}  // namespace
}  // namespace braggbench::reference
