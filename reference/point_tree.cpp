#include "reference/point_tree.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace braggbench::reference {
namespace {

// Eigen's BVMinimize opens each box that is nearer than the least value returned for a point.
struct NearestSearch {
  using Scalar = double;

  const std::vector<Eigen::Vector3d>& points;
  Eigen::Vector3d place;
  std::size_t count;
  double radius;
  std::vector<PointTree::Neighbour> found;

  // NOLINTBEGIN(readability-identifier-naming): the names are Eigen's
  [[nodiscard]] double minimumOnVolume(const Eigen::AlignedBox3d& box) const {
    return box.exteriorDistance(place);
  }

  double minimumOnObject(std::size_t number) {
    const PointTree::Neighbour point{(points[number] - place).norm(), number};
    const auto precedes = [](const auto& a, const auto& b) {
      return std::tie(a.distance, a.number) < std::tie(b.distance, b.number);
    };
    if (point.distance <= radius)
      found.insert(std::upper_bound(found.begin(), found.end(), point, precedes), point);
    if (found.size() > count) found.pop_back();
    const double reach = found.size() == count ? found.back().distance : radius;
    return reach + 1e-9 * (1 + reach);  // a box at the very reach can hold a tie
  }
  // NOLINTEND(readability-identifier-naming)
};

}  // namespace

PointTree::PointTree(std::vector<Eigen::Vector3d> points) : points_(std::move(points)) {
  std::vector<std::size_t> numbers(points_.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  const std::vector<Eigen::AlignedBox3d> boxes(points_.begin(), points_.end());
  tree_.init(numbers.begin(), numbers.end(), boxes.begin(), boxes.end());
}

std::vector<PointTree::Neighbour> PointTree::nearest(const Eigen::Vector3d& place,
                                                     std::size_t count, double radius) const {
  if (count == 0) return {};
  NearestSearch search{points_, place, count, radius, {}};
  Eigen::BVMinimize(tree_, search);
  return std::move(search.found);
}

}  // namespace braggbench::reference
