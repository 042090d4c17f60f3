// Searches among points in space, without a look at each of them.
#pragma once

#include <cstddef>
#include <vector>

#include <Eigen/Core>
#include <unsupported/Eigen/BVH>

namespace braggbench::reference {

class PointTree {
 public:
  struct Neighbour {
    double distance;
    std::size_t number;  // its place in the list that the tree was made from
  };

  explicit PointTree(std::vector<Eigen::Vector3d> points);

  // At most `count` points, none beyond `radius`. The nearest come first, and of equally near
  // ones the first in the list.
  [[nodiscard]] std::vector<Neighbour> nearest(const Eigen::Vector3d& place, std::size_t count,
                                               double radius) const;

 private:
  std::vector<Eigen::Vector3d> points_;
  Eigen::KdBVH<double, 3, std::size_t> tree_;
};

}  // namespace braggbench::reference
