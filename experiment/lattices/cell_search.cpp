#include "experiment/lattices/cell_search.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <map>
#include <numbers>

#include <Eigen/Eigenvalues>

namespace braggbench {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;
using reference::Spots;

constexpr std::size_t kSpotsForCell = 300;
constexpr double kMostGridPoints = 4e6;
constexpr double kGridIndexStep = 0.25;
constexpr std::size_t kBasisVectors = 30;
// Far more cells are tried than orientations of a known one.
constexpr double kLeastCellEvidence = 55;

// Four times the spacing of the planes that the nearest neighbours show. A still has no neighbours
// along the beam, and so may hide a longer axis.
double longest_axis_from(const Spots& spots) {
  std::vector<double> distances;
  for (const Vector3d& spot : spots) {
    double least = INFINITY;
    for (const Vector3d& other : spots) {
      if (&other != &spot) least = std::min(least, (other - spot).norm());
    }
    distances.push_back(least);
  }
  std::ranges::sort(distances);
  return 4 / distances[distances.size() / 5];
}

// Finds the vectors whose products with the spots are nearly whole numbers.
class VectorSearch {
 public:
  explicit VectorSearch(const Spots& spots) : spots_(spots) {
    for (const Vector3d& spot : spots) squares_ += spot * spot.transpose();
    squares_ /= static_cast<double>(spots.size());
    // The grid is coarse in the direction in which the spots spread least.
    const Eigen::SelfAdjointEigenSolver<Matrix3d> spread(squares_ + 1e-4 * squares_.trace() *
                                                                        Matrix3d::Identity());
    steps_A_ = spread.eigenvectors() *
               (kGridIndexStep * spread.eigenvalues().cwiseSqrt().cwiseInverse()).asDiagonal();
    phases_.resize(std::ssize(spots), 3);
    for (Eigen::Index n = 0; n < phases_.rows(); ++n)
      phases_.row(n) = (spots[n].transpose() * steps_A_).cast<float>();
  }

  // Of a half ball, up to that length.
  [[nodiscard]] double grid_points(double length_A) const {
    return 2 * std::numbers::pi / 3 * std::pow(length_A, 3) / std::abs(steps_A_.determinant());
  }

  [[nodiscard]] std::vector<Vector3d> best_vectors(double longest_A) const {
    std::multimap<double, Vector3d> peaks;
    for (const auto& [misfit, start_A] : best_grid_points(longest_A)) {
      const Vector3d vector_A = refined(start_A);
      if (crosses_planes(vector_A))
        peaks.emplace(misfit_of(steps_A_.inverse() * vector_A), vector_A);
    }
    std::vector<Vector3d> vectors_A;
    for (const auto& [misfit, peak_A] : peaks) {
      const auto is_same = [&, &vector_A = peak_A](const Vector3d& other_A) {
        return !crosses_planes(2 * (vector_A - other_A)) ||
               !crosses_planes(2 * (vector_A + other_A));
      };
      if (vectors_A.size() < kBasisVectors && std::ranges::none_of(vectors_A, is_same))
        vectors_A.push_back(peak_A);
    }
    return vectors_A;
  }

 private:
  // Any vector fits if all spots lie near one of its planes.
  [[nodiscard]] bool crosses_planes(const Vector3d& vector_A) const {
    return vector_A.dot(squares_ * vector_A) > 1;
  }

  [[nodiscard]] float misfit_of(const Vector3d& grid_point) const {
    constexpr float kRounding = 0x1.8p23F;  // adding it leaves no bits for a fraction
    const Eigen::Vector3f point = grid_point.cast<float>();
    const auto index = phases_.col(0).array() * point.x() + phases_.col(1).array() * point.y() +
                       phases_.col(2).array() * point.z();
    return (index - ((index + kRounding) - kRounding)).abs().sum();
  }

  [[nodiscard]] std::multimap<float, Vector3d> best_grid_points(double longest_A) const {
    constexpr std::size_t kKept = 1500;
    const Eigen::Array3i most = (longest_A / steps_A_.colwise().norm().array()).cast<int>();
    std::multimap<float, Vector3d> best;
    for (int i = -most[0]; i <= most[0]; ++i) {
      for (int j = -most[1]; j <= most[1]; ++j) {
        for (int k = 0; k <= most[2]; ++k) {
          const Vector3d vector_A = steps_A_ * Vector3d(i, j, k);
          if (vector_A.norm() > longest_A) break;
          if (!crosses_planes(vector_A)) continue;
          const float misfit = misfit_of(Vector3d(i, j, k));
          if (best.size() == kKept && misfit >= best.rbegin()->first) continue;
          best.emplace(misfit, vector_A);
          if (best.size() > kKept) best.erase(std::prev(best.end()));
        }
      }
    }
    return best;
  }

  [[nodiscard]] Vector3d refined(Vector3d vector_A) const {
    for (int round = 0; round < 4; ++round) {
      Matrix3d squares = squares_;
      Vector3d products = Vector3d::Zero();
      for (const Vector3d& spot : spots_) {
        const double miss = std::rint(vector_A.dot(spot)) - vector_A.dot(spot);
        const Vector3d weighted = std::max(1 - std::abs(miss) / 0.3, 0.0) * spot;
        squares += weighted * spot.transpose();
        products += miss * weighted;
      }
      vector_A += squares.ldlt().solve(products);
    }
    return vector_A;
  }

  const Spots& spots_;
  Matrix3d squares_ = Matrix3d::Zero();
  Matrix3d steps_A_;         // the grid's, as columns
  Eigen::MatrixX3f phases_;  // of each spot, for one step along each
};

double widest_tolerance_per_A(const Matrix3d& cell_A) {
  return std::min(0.2 / std::cbrt(std::abs(cell_A.determinant())),
                  0.45 / cell_A.rowwise().norm().maxCoeff());
}

struct JudgedCell {
  Matrix3d cell_A = Matrix3d::Identity();
  double evidence = 0;
};

JudgedCell fitted(const Matrix3d& cell_A, const Spots& spots) {
  reference::Lattice lattice(reference::reduced(cell_A));
  const double tolerance = widest_tolerance_per_A(lattice.basis_A());
  for (const double share : {1.0, 1.0, 0.7, 0.7})
    lattice = lattice.fitted_to(lattice.spots_within(spots, share * tolerance));
  return {lattice.basis_A(), best_evidence(lattice.basis_A(), spots)};
}

// A wrong beam centre moves all spots off the nodes alike. This takes that shift away.
Spots centred_on(const Matrix3d& cell_A, Spots spots) {
  Eigen::Array3cd waves = Eigen::Array3cd::Zero();
  for (const Vector3d& spot : spots)
    waves += (std::complex(0.0, 2 * std::numbers::pi) * (cell_A * spot).array()).exp();
  const Vector3d shift_per_A = cell_A.inverse() * waves.arg().matrix() / (2 * std::numbers::pi);
  for (Vector3d& spot : spots) spot -= shift_per_A;
  return spots;
}

// (counts . cell) / parts is a vector of the lattice if counts . index leaves one remainder.
struct Fraction {
  Eigen::Vector3i counts = Eigen::Vector3i::Zero();
  double share = 0;  // of the indices that leave the commonest
};

Fraction likeliest_fraction(std::span<const Eigen::Vector3i> indices, int parts) {
  Fraction best;
  for (int number = 1; number < parts * parts * parts; ++number) {
    const Eigen::Vector3i counts(number % parts, number / parts % parts, number / parts / parts);
    if (counts[counts[0] != 0 ? 0 : counts[1] != 0 ? 1 : 2] != 1) continue;
    std::vector<double> shares(parts);
    for (const Eigen::Vector3i& index : indices)
      shares[(counts.dot(index) % parts + parts) % parts] +=
          1 / static_cast<double>(indices.size());
    if (std::ranges::max(shares) > best.share) best = {counts, std::ranges::max(shares)};
  }
  return best;
}

std::vector<Eigen::Vector3i> indices_of(const Matrix3d& cell_A, const Spots& spots) {
  const reference::Lattice lattice(cell_A);
  std::vector<Eigen::Vector3i> indices;
  for (const Vector3d& spot : lattice.spots_within(spots, 0.7 * widest_tolerance_per_A(cell_A)))
    indices.emplace_back(lattice.index_of(spot).cast<int>());
  return indices;
}

bool lie_mostly_in_one_plane(std::span<const Eigen::Vector3i> indices) {
  std::map<std::pair<int, int>, std::size_t> counts;
  return std::ranges::any_of(indices, [&](const Eigen::Vector3i& index) {
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
      return 2 * ++counts[{axis, index[axis]}] > indices.size();
    });
  });
}

// Three vectors may span a cell that is several times too large. One of its fractions then is a
// vector too. A large cell may also hold the nodes of two crystals, and a fraction only those of
// one.
JudgedCell made_primitive(const JudgedCell& given, const Spots& spots) {
  constexpr double kShareOfOneCrystal = 0.45;
  const std::vector<Eigen::Vector3i> indices = indices_of(given.cell_A, spots);
  for (const int parts : {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31}) {
    const auto [counts, share] = likeliest_fraction(indices, parts);
    if (share < kShareOfOneCrystal) continue;
    Matrix3d smaller_A = given.cell_A;
    smaller_A.row(counts[0] != 0   ? 0
                  : counts[1] != 0 ? 1
                                   : 2) = counts.cast<double>().transpose() * given.cell_A / parts;
    smaller_A = reference::reduced(smaller_A);
    for (const Spots& tried : {spots, centred_on(smaller_A, spots)}) {
      const JudgedCell next = fitted(smaller_A, tried);
      const bool is_one_of_two = parts >= 5 &&
                                 next.evidence > std::max(given.evidence / 3, kLeastCellEvidence) &&
                                 !lie_mostly_in_one_plane(indices_of(next.cell_A, tried));
      if (next.evidence > given.evidence || is_one_of_two) return made_primitive(next, tried);
    }
  }
  return given;
}

}  // namespace

double best_evidence(const Matrix3d& reduced_cell_A, const Spots& spots_per_A) {
  // So many that a smaller cell gains from a lower chance even where the spots are exact.
  constexpr int kTolerances = 16;
  constexpr double kNarrowing = 0.75;
  const reference::Lattice lattice(reduced_cell_A);
  const double widest = widest_tolerance_per_A(reduced_cell_A);
  std::array<std::size_t, kTolerances> indexed{};
  for (const Vector3d& spot : spots_per_A) {
    const Vector3d node = lattice.node_per_A(spot);
    const double miss = node.isZero(0) ? INFINITY : (spot - node).norm();
    double tolerance = widest;
    for (int n = 0; n < kTolerances && miss <= tolerance; ++n) {
      ++indexed.at(n);
      tolerance *= kNarrowing;
    }
  }
  double best = 0;
  for (int n = 0; n < kTolerances; ++n) {
    const double chance =
        reference::chance_of_indexing(reduced_cell_A, widest * std::pow(kNarrowing, n));
    best = std::max(best, reference::evidence(indexed.at(n), spots_per_A.size(), chance));
  }
  return best;
}

Matrix3d primitive_cell(const Matrix3d& reduced_cell_A, Spots spots_per_A) {
  spots_per_A.resize(std::min(spots_per_A.size(), kSpotsForCell));
  return made_primitive(fitted(reduced_cell_A, spots_per_A), spots_per_A).cell_A;
}

Spots thinned(const Spots& spots_per_A, double distance_per_A) {
  Spots kept;
  std::multimap<double, Vector3d> by_x;
  for (const Vector3d& spot : spots_per_A) {
    const auto is_near = [&](const auto& other) {
      return (other.second - spot).norm() < distance_per_A;
    };
    if (std::any_of(by_x.lower_bound(spot.x() - distance_per_A),
                    by_x.upper_bound(spot.x() + distance_per_A), is_near))
      continue;
    by_x.emplace(spot.x(), spot);
    kept.push_back(spot);
  }
  return kept;
}

std::optional<Matrix3d> search_cell(const Spots& spots_per_A,
                                    std::optional<double> longest_axis_A) {
  constexpr std::size_t kLeastSpots = 12;
  constexpr double kSameSpotPerA = 1e-3;
  Spots spots = thinned(spots_per_A, kSameSpotPerA);
  if (spots.size() < kLeastSpots) return {};
  std::ranges::sort(spots, {}, [](const Vector3d& spot) { return spot.squaredNorm(); });
  spots.resize(std::min(spots.size(), kSpotsForCell));

  // The grid has room for longer vectors if the outer spots are left out.
  double longest_A = longest_axis_A.value_or(longest_axis_from(spots));
  Spots inner = spots;
  const std::size_t least_inner = longest_axis_A ? 2 * kLeastSpots : 100;
  while (inner.size() > least_inner && VectorSearch(inner).grid_points(longest_A) > kMostGridPoints)
    inner.resize(inner.size() * 9 / 10);
  const VectorSearch search(inner);
  longest_A *= std::cbrt(std::min(kMostGridPoints / search.grid_points(longest_A), 1.0));
  const std::vector<Vector3d> vectors_A = search.best_vectors(longest_A);

  std::multimap<double, Matrix3d, std::greater<>> triples;
  for (std::size_t i = 0; i < vectors_A.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      for (std::size_t k = 0; k < j; ++k) {
        const Matrix3d cell_A =
            (Matrix3d() << vectors_A[i], vectors_A[j], vectors_A[k]).finished().transpose();
        if (std::abs(cell_A.determinant()) < 0.1 * cell_A.rowwise().norm().prod()) continue;
        const Matrix3d reduced_A = reference::reduced(cell_A);
        triples.emplace(best_evidence(reduced_A, spots), reduced_A);
      }
    }
  }
  JudgedCell best;
  constexpr int kFittedTriples = 20;
  auto triple = triples.begin();
  for (int n = 0; n < kFittedTriples && triple != triples.end(); ++n, ++triple) {
    if (const JudgedCell next = fitted(triple->second, spots); next.evidence > best.evidence)
      best = next;
  }
  if (best.evidence < kLeastCellEvidence / 2) return {};
  best = made_primitive(best, spots);
  if (best.evidence < kLeastCellEvidence) return {};
  return reference::reduced(best.cell_A);
}

}  // namespace braggbench
