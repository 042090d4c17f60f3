#include "reference/territories.hpp"

#include <cmath>
#include <utility>

#include "reference/point_tree.hpp"

namespace braggbench::reference {
namespace {

constexpr std::size_t kMostNeighbours = 12;
constexpr double kNeighbourReach = 2 * kWindowReach;

// Panels lie too far apart for their predictions to be neighbours.
Eigen::Vector3d search_point(const bb_prediction& prediction) {
  const GridPoint centre = centre_pixel(prediction);
  return Eigen::Vector3d(centre.x, centre.y, 2 * kNeighbourReach * prediction.panel);
}

}  // namespace

GridPoint centre_pixel(const bb_prediction& prediction) {
  return {static_cast<int>(std::floor(prediction.y)), static_cast<int>(std::floor(prediction.x))};
}

Territories territories_on(const bb_integration& problem, std::uint32_t frame) {
  const bb_prediction* predictions = problem.predictions;
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t n = 0; n < problem.prediction_count && predictions[n].first_frame <= frame;
       ++n) {
    if (frame < predictions[n].end_frame) numbers.push_back(n);
  }
  // Equally near neighbours go by row, then column, then number.
  std::stable_sort(numbers.begin(), numbers.end(), [&](std::uint32_t a, std::uint32_t b) {
    return centre_pixel(predictions[a]) < centre_pixel(predictions[b]);
  });
  std::vector<Eigen::Vector3d> points(numbers.size());
  std::transform(numbers.begin(), numbers.end(), points.begin(),
                 [&](std::uint32_t n) { return search_point(predictions[n]); });
  const PointTree tree(std::move(points));

  Territories territories;
  for (const std::uint32_t number : numbers) {
    const bb_prediction& own = predictions[number];
    Territory& territory = territories[number];
    std::size_t taken = 0;
    for (const auto& near : tree.nearest(search_point(own), kMostNeighbours + 1, kNeighbourReach)) {
      if (numbers[near.number] == number || ++taken > kMostNeighbours) continue;
      if (near.distance == 0) {
        territory.is_doubled = true;
        continue;
      }
      const bb_prediction& other = predictions[numbers[near.number]];
      territory.neighbours.push_back(centre_pixel(other) - centre_pixel(own));
      if (!territory.spacing && other.lattice == own.lattice) territory.spacing = near.distance;
    }
  }
  return territories;
}

}  // namespace braggbench::reference
