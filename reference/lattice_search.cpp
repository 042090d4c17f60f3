// The product of an axis with each spot of its lattice is a whole number. So the search first tries
// one axis in all directions, then turns the cell about the best of those, and last fits it.
#include "reference/lattice_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace braggbench::reference {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr double kFullTurn = 2 * std::numbers::pi;
constexpr std::size_t kInnermostSpots = 200;
constexpr double kMostSearchedIndex = 60;
// From one trial to the next, a typical spot's index changes by so much.
constexpr double kIndexStep = 0.35;
constexpr std::size_t kDirectionsKept = 12;

class Search {
 public:
  Search(const Spots& spots_per_A, const Basis& cell_A, double tolerance_per_A, double most_strain)
      : spots_(spots_per_A),
        cell_A_(cell_A),
        tolerance_(tolerance_per_A),
        most_strain_(most_strain) {}

  void try_axis(int axis) {
    const double length_A = cell_A_.row(axis).norm();
    choose_inner_spots(kMostSearchedIndex / length_A);
    if (inner_.rows() < 3) return;
    // The cell may be larger or smaller than it is given.
    for (const double scale : {1.0, 1 - most_strain_ / 4, 1 + most_strain_ / 4}) {
      for (const Vector3d& direction : best_directions(scale * length_A)) {
        for (const double hand : {1, -1})
          consider(best_turn(hand * scale * cell_A_, axis, direction));
      }
    }
  }

  [[nodiscard]] const std::optional<Lattice>& best() const { return best_; }

 private:
  void choose_inner_spots(double reach_per_A) {
    Spots sorted = spots_;
    std::erase_if(sorted, [&](const Vector3d& spot) { return spot.norm() > reach_per_A; });
    std::ranges::sort(sorted, {}, [](const Vector3d& spot) { return spot.squaredNorm(); });
    inner_.resize(static_cast<Eigen::Index>(std::min(sorted.size(), kInnermostSpots)), 3);
    for (Eigen::Index n = 0; n < inner_.rows(); ++n) inner_.row(n) = sorted[n];
    step_A_ = kIndexStep / std::sqrt(inner_.squaredNorm() / static_cast<double>(inner_.rows()));
  }

  // How far from whole numbers its products with the inner spots are, in all.
  [[nodiscard]] double misfit(const Vector3d& vector_A) const {
    constexpr double kRounding = 0x1.8p52;  // adding it leaves no bits for a fraction
    const auto index = inner_.col(0).array() * vector_A.x() + inner_.col(1).array() * vector_A.y() +
                       inner_.col(2).array() * vector_A.z();
    return (index - ((index + kRounding) - kRounding)).abs().sum();
  }

  // Of a Fibonacci spiral on half a sphere.
  [[nodiscard]] std::vector<Vector3d> best_directions(double length_A) const {
    const int count = 1 + static_cast<int>(kFullTurn * std::pow(length_A / step_A_, 2));
    std::vector<std::pair<double, Vector3d>> trials;
    for (int n = 0; n < count; ++n) {
      const double z = (n + 0.5) / count;
      const double azimuth_rad = kFullTurn * n / std::numbers::phi;
      const double radius = std::sqrt(1 - z * z);
      const Vector3d direction(radius * std::cos(azimuth_rad), radius * std::sin(azimuth_rad), z);
      trials.emplace_back(misfit(length_A * direction), direction);
    }
    std::vector<Vector3d> best(std::min(kDirectionsKept, trials.size()));
    std::ranges::partial_sort(trials, trials.begin() + std::ssize(best), {},
                              [](const auto& trial) { return trial.first; });
    for (std::size_t n = 0; n < best.size(); ++n) best[n] = trials[n].second;
    return best;
  }

  [[nodiscard]] Basis best_turn(const Basis& cell_A, int axis, const Vector3d& direction) const {
    const auto onto = Eigen::Quaterniond::FromTwoVectors(cell_A.row(axis), direction);
    const int count =
        1 + static_cast<int>(kFullTurn * cell_A.rowwise().norm().maxCoeff() / step_A_);
    const Matrix3d turn = Eigen::AngleAxisd(kFullTurn / count, direction).matrix();
    Basis turned_A = cell_A * onto.matrix().transpose();
    Basis best_A = turned_A;
    double least = INFINITY;
    for (int n = 0; n < count; ++n, turned_A *= turn) {
      const double sum =
          misfit(turned_A.row((axis + 1) % 3)) + misfit(turned_A.row((axis + 2) % 3));
      if (sum >= least) continue;
      least = sum;
      best_A = turned_A;
    }
    return best_A;
  }

  void consider(const Basis& basis_A) {
    Lattice lattice(basis_A);
    for (const double reach : {2.5, 2.0, 2.0, 1.5, 1.5, 1.0, 1.0})
      lattice = lattice.fitted_to(lattice.spots_within(spots_, reach * tolerance_));
    const std::size_t indexed = lattice.spots_within(spots_, tolerance_).size();
    if (indexed <= most_indexed_ || !(strain_of(lattice.basis_A(), cell_A_) < most_strain_)) return;
    most_indexed_ = indexed;
    best_ = lattice;
  }

  const Spots& spots_;
  Basis cell_A_;
  double tolerance_;
  double most_strain_;
  Eigen::MatrixX3d inner_;
  double step_A_ = 0;
  std::size_t most_indexed_ = 0;
  std::optional<Lattice> best_;
};

}  // namespace

// The longest axis is the hardest to find, and the costliest.
std::optional<Lattice> search_lattice(const Spots& spots_per_A, const Basis& cell_A,
                                      double tolerance_per_A, double most_strain) {
  int longest = 0;
  cell_A.rowwise().norm().maxCoeff(&longest);
  Search search(spots_per_A, cell_A, tolerance_per_A, most_strain);
  search.try_axis((longest + 1) % 3);
  search.try_axis((longest + 2) % 3);
  return search.best();
}

}  // namespace braggbench::reference
