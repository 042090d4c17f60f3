// The step between two searches of a frame: it accepts the last one's lattice, and chooses the
// spots for the next.
#pragma once

#include "ports/common/algorithms/indexing/scene.hpp"

namespace braggbench::ports {

// The search tries so many lattices that noise would sometimes reach BB_LEAST_EVIDENCE.
inline constexpr double kAcceptedEvidence = 38;
// At half the tolerance there are more lattices to tell apart.
inline constexpr double kCostOfHalving = 3;

// One search for each lattice, and a spare one for a crystal that was found only in part.
BB_INLINE int search_count(const IndexingPlan& plan) { return plan.max_lattices + 1; }

struct NextRound {
  static constexpr bool kHasFewTeams = true;
  IndexingScene scene;
  int round;

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t frame) const {
    FrameSearch& search = scene.searches[frame];
    const FrameSpots spots = scene.spots_of(frame);
    Mat3* const lattices_A = scene.lattices_A + frame * scene.plan.max_lattices;
    if (round == 0) {
      team.each(spots.count, [&](int n) { spots.is_left[n] = 1; });
      team.each(scene.plan.max_lattices, [&](int n) { lattices_A[n] = {}; });
      team.once([&] { search.found = 0; });
    } else if (search.spot_count == 0) {
      return;
    }
    const bool goes_on = round == 0 || accept_best_fit(team, search, spots, lattices_A);
    team.once([&] { search.spot_count = 0; });
    if (!goes_on || round == search_count(scene.plan)) return;

    const auto left_count =
        static_cast<int>(total_over(team, spots.count, [&](int n) { return spots.is_left[n]; }));
    team.once([&] { search.left_count = left_count; });
    if (search.found < scene.plan.max_lattices ||
        may_be_partial(team, spots, lattices_A, left_count))
      prepare(team, search, spots);
  }

 private:
  // Whether a full answer leaves more spots than one of its lattices indexes.
  template <class Team>
  BB_STEP bool may_be_partial(Team& team, const FrameSpots& spots, const Mat3* lattices_A,
                              int left_count) const {
    for (int place = 0; place < scene.plan.max_lattices; ++place) {
      const TrialLattice lattice(lattices_A[place]);
      const double indexed = total_over(team, spots.count, [&](int n) {
        return lattice.is_within(spots.per_A[n], scene.plan.tolerance_per_A) ? 1 : 0;
      });
      if (indexed < left_count) return true;
    }
    return false;
  }

  template <class Team>
  BB_STEP bool accept_best_fit(Team& team, FrameSearch& search, const FrameSpots& spots,
                               Mat3* lattices_A) const {
    int best = 0;
    for (int place = 1; place < kFittedCells; ++place) {
      if (search.fits_A.scores[place] > search.fits_A.scores[best]) best = place;
    }
    if (search.fits_A.scores[best] <= 0) return false;
    const TrialLattice lattice(search.fits_A.trials[best]);
    const double tolerance = scene.plan.tolerance_per_A;
    const double left = search.left_count;
    const auto indexed_within = [&](double reach_per_A) {
      return total_over(team, spots.count, [&](int n) {
        return spots.is_left[n] != 0 && lattice.is_within(spots.per_A[n], reach_per_A) ? 1 : 0;
      });
    };
    const double evidence = larger(
        evidence_of(indexed_within(tolerance), left, scene.plan.chance),
        evidence_of(indexed_within(tolerance / 2), left, scene.plan.chance / 8) - kCostOfHalving);
    if (evidence < kAcceptedEvidence) return false;

    team.each(spots.count, [&](int n) {
      if (lattice.is_within(spots.per_A[n], 2 * tolerance)) spots.is_left[n] = 0;
    });
    const int place = place_of(team, lattice, spots, lattices_A, search.found);
    if (place == scene.plan.max_lattices) return false;
    team.once([&] {
      lattices_A[place] = lattice.basis_A;
      search.found = larger(search.found, place + 1);
    });
    return true;
  }

  // A new lattice replaces an earlier one of whose spots it indexes most. That was its twin, or
  // shared one plane with it.
  template <class Team>
  BB_STEP int place_of(Team& team, const TrialLattice& lattice, const FrameSpots& spots,
                       const Mat3* lattices_A, int found) const {
    const double tolerance = scene.plan.tolerance_per_A;
    for (int place = 0; place < found; ++place) {
      const TrialLattice earlier(lattices_A[place]);
      const double balance = total_over(team, spots.count, [&](int n) {
        if (!earlier.is_within(spots.per_A[n], tolerance)) return 0;
        return lattice.is_within(spots.per_A[n], tolerance) ? 1 : -1;
      });
      if (balance > 0) return place;
    }
    return found;
  }

  // The innermost spots are the cheapest to search, and suffer least from a wrong cell.
  template <class Team>
  BB_STEP void prepare(Team& team, FrameSearch& search, const FrameSpots& spots) const {
    const auto is_inside = [&](int n, double reach_per_A) {
      const double squared = dot(spots.per_A[n], spots.per_A[n]);
      const double tolerance = scene.plan.tolerance_per_A;
      return spots.is_left[n] != 0 && squared > tolerance * tolerance &&
             squared < reach_per_A * reach_per_A;
    };
    const auto count_inside = [&](double reach_per_A) {
      return total_over(team, spots.count,
                        [&](int n) { return is_inside(n, reach_per_A) ? 1 : 0; });
    };
    double reach_per_A = scene.plan.reach_per_A;
    const double available = count_inside(reach_per_A);
    if (evidence_of(available, available, scene.plan.chance) < kAcceptedEvidence / 2) return;
    if (available > kSearchedSpots) {
      double short_per_A = 0;
      for (int halving = 0; halving < 12; ++halving) {
        const double middle = (short_per_A + reach_per_A) / 2;
        (count_inside(middle) < kSearchedSpots ? short_per_A : reach_per_A) = middle;
      }
    }
    int count = 0;
    for (int first = 0; first < spots.count && count < kSearchedSpots; first += 64) {
      const int width = smaller(64, spots.count - first);
      const std::uint64_t chosen =
          team.vote(width, [&](int bit) { return is_inside(first + bit, reach_per_A); });
      team.each(width, [&](int bit) {
        const int place = count + Team::count_bits(chosen & ((std::uint64_t{1} << bit) - 1));
        if ((chosen >> bit & 1U) == 0 || place >= kSearchedSpots) return;
        const Vec3 spot = spots.per_A[first + bit];
        search.spots_per_A[place] = {static_cast<float>(spot.x), static_cast<float>(spot.y),
                                     static_cast<float>(spot.z)};
      });
      count += Team::count_bits(chosen);
    }
    choose_steps(team, search, smaller(count, kSearchedSpots));
  }

  template <class Team>
  BB_STEP static void choose_steps(Team& team, FrameSearch& search, int count) {
    // From one trial vector to the next, its product with a typical spot changes by so much.
    constexpr double kIndexStep = 0.22;
    Mat3 squares = 1.0 / count * team.template sum<Mat3>(count, [&](Mat3& to, int n) {
      to = to + outer(search.spots_per_A[n].widened(), search.spots_per_A[n].widened());
    });
    const double trace = squares.x.x + squares.y.y + squares.z.z;
    squares = squares + diagonal(1e-4 * trace);

    // A high power of the inverse keeps only the eigenvector of the least eigenvalue.
    Mat3 power = inverse(squares);
    for (int squaring = 0; squaring < 6; ++squaring)
      power = 1 / squared_norm(power) * (power * power);
    const Vec3 row = power.x.x > power.y.y ? power.x : power.y;
    Vec3 thin = normalised(larger(power.x.x, power.y.y) > power.z.z ? row : power.z);
    const Vec3 first = normalised(search.spots_per_A[0].widened());
    if (dot(thin, first) < 0) thin = -1 * thin;
    const Vec3 wide =
        dot(thin, first) < 0.9 ? across(thin, {first, {}, {}}) : across(thin, diagonal(1));

    const double thin_square = dot(thin, squares * thin);
    const double wide_square = ::sqrt((squared_norm(squares) - thin_square * thin_square) / 2);
    team.once([&] {
      search.spot_count = count;
      search.axes = {wide, cross(thin, wide), thin};
      search.step_A = kIndexStep * inverse_sqrt(wide_square);
      search.thin_step_A = kIndexStep * inverse_sqrt(thin_square);
    });
  }
};

}  // namespace braggbench::ports
