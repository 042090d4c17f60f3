#include "reference/indexing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/lattice_search.hpp"

namespace braggbench::reference {
namespace {

using ByRows = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

constexpr double kLeastEvidence = BB_LEAST_EVIDENCE;
constexpr double kCostOfHalving = 3;
constexpr std::size_t kLeastClearSpots = 20;

std::string percent(double share) { return std::to_string(std::lround(100 * share)) + "%"; }

// The root mean square distance between the nodes that two lattices give to some spots.
double distance_per_A(const Lattice& one, const Lattice& other, const Spots& spots) {
  const Eigen::Matrix3d difference = one.basis_A().inverse() - other.basis_A().inverse();
  double sum = 0;
  for (const Eigen::Vector3d& spot : spots) sum += (difference * one.index_of(spot)).squaredNorm();
  return std::sqrt(sum / static_cast<double>(spots.size()));
}

}  // namespace

Indexing::Indexing(const bb_indexing& problem)
    : problem_(problem),
      cell_A_(ByRows(&problem.cell_A[0][0])),
      chance_(chance_of_indexing(cell_A_, problem.tolerance_per_A)),
      first_spots_(problem.frame_count) {
  std::exclusive_scan(problem.spot_counts, problem.spot_counts + problem.frame_count,
                      first_spots_.begin(), std::uint64_t{0});
}

Spots Indexing::spots_of(std::uint32_t frame) const {
  Spots spots;
  for (std::uint32_t n = 0; n < problem_.spot_counts[frame]; ++n)
    spots.emplace_back(problem_.spots_per_A + 3 * (first_spots_[frame] + n));
  return spots;
}

std::optional<Lattice> Indexing::search(const Spots& spots) const {
  if (evidence(spots.size(), spots.size(), chance_ / 8) < kLeastEvidence) return {};
  return search_lattice(spots, cell_A_, problem_.tolerance_per_A, problem_.most_strain);
}

// A lattice is judged by its own spots, which are those that no other indexes.
std::optional<std::string> Indexing::flaw_among(std::span<const Lattice> lattices,
                                                std::size_t number, const Spots& spots) const {
  const double tolerance = problem_.tolerance_per_A;
  const Lattice& lattice = lattices[number];
  Spots own = lattice.spots_within(spots, tolerance);
  for (const Lattice& other : lattices) {
    if (&other == &lattice) continue;
    std::erase_if(own,
                  [&](const Eigen::Vector3d& spot) { return other.is_within(spot, tolerance); });
  }
  Spots unexplained = spots_left(spots, lattices.first(number), tolerance);
  unexplained = spots_left(unexplained, lattices.subspan(number + 1), tolerance);
  const std::size_t among =
      own.size() + unexplained.size() - lattice.spots_within(unexplained, tolerance).size();
  const std::size_t close = lattice.spots_within(own, tolerance / 2).size();
  if (std::max(evidence(own.size(), among, chance_),
               evidence(close, among, chance_ / 8) - kCostOfHalving) < kLeastEvidence) {
    return "is invented, or repeats another: it alone indexes " + std::to_string(own.size()) +
           " of " + std::to_string(among) + " spots, which chance could do";
  }
  const double distance = distance_per_A(lattice, lattice.fitted_to(own), own);
  if (distance <= tolerance / 2) return {};
  return "is not fitted to its spots: least squares move its nodes by " +
         percent(distance / tolerance) + " of the tolerance";
}

// Among n spots, chance gives a row of planes a score of about sqrt(n). A lattice well above that
// is within the reach of any search.
bool Indexing::is_clear(const Lattice& lattice, const Spots& left) const {
  const std::size_t indexed = lattice.spots_within(left, problem_.tolerance_per_A).size();
  return indexed >= kLeastClearSpots && indexed * indexed >= 16 * left.size() &&
         4 * indexed >= left.size() &&
         strain_of(lattice.basis_A(), cell_A_) <= problem_.most_strain / 2;
}

std::vector<double> Indexing::solve(std::uint32_t frame) const {
  const Spots spots = spots_of(frame);
  std::vector<Lattice> lattices;
  while (lattices.size() < problem_.max_lattices) {
    const std::optional<Lattice> next =
        search(spots_left(spots, lattices, problem_.tolerance_per_A));
    if (!next) break;
    lattices.push_back(*next);
    if (!flaw_among(lattices, lattices.size() - 1, spots)) continue;
    lattices.pop_back();
    break;
  }
  for (std::size_t number = lattices.size(); number-- > 0;) {
    if (flaw_among(lattices, number, spots)) lattices.erase(lattices.begin() + number);
  }
  std::vector<double> answer(std::size_t{9} * problem_.max_lattices);
  for (std::size_t n = 0; n < lattices.size(); ++n)
    ByRows::Map(&answer[9 * n]) = lattices[n].basis_A();
  return answer;
}

std::optional<std::string> Indexing::flaw_of(std::uint32_t frame,
                                             std::span<const double> answer) const {
  std::vector<Lattice> lattices;
  std::vector<std::string> names;
  for (std::uint32_t place = 0; place < problem_.max_lattices; ++place) {
    const Basis given_A = ByRows(&answer[std::size_t{9} * place]);
    if (given_A.isZero(0)) continue;
    names.push_back("lattice " + std::to_string(place) + " ");
    const std::optional<Basis> basis_A = matched(given_A, cell_A_, problem_.most_strain);
    if (!basis_A) {
      return names.back() + "is not that of the cell; it has " +
             percent(std::min(std::abs(given_A.determinant() / cell_A_.determinant()), 1e6)) +
             " of its volume";
    }
    lattices.emplace_back(*basis_A);
  }
  const Spots spots = spots_of(frame);
  for (std::size_t number = 0; number < lattices.size(); ++number) {
    if (const auto flaw = flaw_among(lattices, number, spots)) return names[number] + *flaw;
  }

  const Spots left = spots_left(spots, lattices, problem_.tolerance_per_A);
  const std::optional<Lattice> missed =
      left.size() < kLeastClearSpots ? std::nullopt : search(left);
  if (!missed || !is_clear(*missed, left)) return {};
  const std::string described =
      "a lattice that indexes " +
      std::to_string(missed->spots_within(left, problem_.tolerance_per_A).size()) + " of the " +
      std::to_string(left.size()) + " spots that are left";
  if (lattices.size() < problem_.max_lattices) return "it misses " + described;
  // A twin, or a lattice that shares one plane with the true one, indexes some of its spots.
  const Spots not_shared = spots_left(spots, std::span(&*missed, 1), problem_.tolerance_per_A / 2);
  for (std::size_t number = 0; number < lattices.size(); ++number) {
    const auto indexed_of = [&](const Spots& some) {
      return lattices[number].spots_within(some, problem_.tolerance_per_A).size();
    };
    if (2 * indexed_of(not_shared) < indexed_of(spots))
      return names[number] + "has most of its spots from " + described;
  }
  return {};
}

}  // namespace braggbench::reference
