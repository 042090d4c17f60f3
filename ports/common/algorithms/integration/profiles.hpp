// The ellipse that holds the spot in a pool's stack, and the choice of one for each cell.
#pragma once

#include <cfloat>
#include <cstdint>

#include "ports/common/algorithms/integration/stacks.hpp"
#include "ports/common/arithmetic/elementary.hpp"

namespace braggbench::ports {

struct Covariance {
  double xx, xy, yy;

  [[nodiscard]] BB_STEP double determinant() const { return xx * yy - xy * xy; }
  [[nodiscard]] BB_STEP Covariance inverse() const {
    const double factor = reciprocal(determinant());
    return {factor * yy, -factor * xy, factor * xx};
  }
  [[nodiscard]] BB_STEP double form(double x, double y) const {
    return xx * x * x + 2 * xy * x * y + yy * y * y;
  }
  // Its eigenvalues are middle() + half_gap() and middle() - half_gap().
  [[nodiscard]] BB_STEP double middle() const { return (xx + yy) / 2; }
  [[nodiscard]] BB_STEP double half_gap() const {
    return ::sqrt((xx - yy) * (xx - yy) / 4 + xy * xy);
  }
  [[nodiscard]] BB_STEP Covariance clamped(double least, double most) const {
    const double long_axis = larger(least, smaller(middle() + half_gap(), most));
    const double short_axis = larger(least, smaller(middle() - half_gap(), most));
    const double mean = (long_axis + short_axis) / 2;
    const double factor = half_gap() > 0 ? (long_axis - short_axis) / (2 * half_gap()) : 0;
    return {mean + factor * (xx - middle()), factor * xy, mean + factor * (yy - middle())};
  }
};

// A Gaussian in the bins of a stack.
struct Profile {
  double x, y;
  Covariance covariance;
  double significance;  // its height over the error of that; 0 if the stack shows no spot
  double sigmas;        // how far out the ellipse lies
  double windows;
};

// The stack of a pool, as a signed sum of three that are held.
struct PooledStack {
  const Bin* parts[3];
  double signs[3];
  Tally tally;

  // A bin's x and y are from the centre, and q is its squared distance in sigmas.
  struct Sample {
    double x, y, q;
    double share;  // 1 for a known bin under `sigmas` from the centre; else 0, and so is q
    double mean;
    double inverse_count;
  };

  // Calls add(sums, sample) for the bins of a rectangle that holds the ellipse. There is no branch
  // for those outside it, so that a GPU's thread works on several rows at once.
  template <class Sums, class Team, class Add>
  BB_STEP Sums sum_within(Team& team, const Profile& profile, double sigmas, const Add& add) const {
    using Rows = UnrolledLanes<4>;
    const double reach_x = sigmas * ::sqrt(profile.covariance.xx);
    const double reach_y = sigmas * ::sqrt(profile.covariance.yy);
    const int left = larger(pixel_of(profile.x - reach_x) + 1, -kWindowReach);
    const int top = larger(pixel_of(profile.y - reach_y) + 1, -kWindowReach);
    const int width = smaller(pixel_of(profile.x + reach_x), kWindowReach) + 1 - left;
    const int bottom = smaller(pixel_of(profile.y + reach_y), kWindowReach);
    const Covariance metric = profile.covariance.inverse();
    const int bands = (bottom - top + Rows::kCount) / Rows::kCount;
    return team.template sum<Sums>(width * bands, [&](Sums& sums, int number) {
      const int column = left + number % width;
      Rows::each([&](int step) {
        const int row = top + number / width * Rows::kCount + step;
        const Bin bin = at(column, smaller(row, bottom));
        const double x = column - profile.x;
        const double y = row - profile.y;
        const double q = metric.form(x, y);
        const bool counts = row <= bottom && q < sigmas * sigmas && 8 * bin.count >= tally.windows;
        const double inverse_count = reciprocal(larger(bin.count, 1.0));
        add(sums, Sample{x, y, counts ? q : 0, counts ? 1.0 : 0.0, bin.sum * inverse_count,
                         inverse_count});
      });
    });
  }

  [[nodiscard]] BB_STEP Bin at(int column, int row) const {
    Bin bin{};
    for (int part = 0; part < 3; ++part) {
      const Bin held = parts[part][kStackBins / 2 + row * kWindowSize + column];
      bin = {bin.sum + signs[part] * held.sum, bin.count + signs[part] * held.count};
    }
    return bin;
  }
};

// A team for each orientation of each pool.
struct FitProfiles : Stacks {
  static constexpr bool kHasFewTeams = true;

  Profile* profiles;

  enum class Progress : std::uint8_t { lost, moved, settled };

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t number) const {
    const PooledStack stack = stack_of(team, number / kOrientations, number % kOrientations);
    const Tally& tally = stack.tally;
    Profile profile{0, 0, {4, 0, 4}, 0, 0, tally.windows};
    Progress progress = tally.windows == 0 ? Progress::lost : Progress::moved;
    for (int step = 0; step < 16 && progress == Progress::moved; ++step)
      progress = improve(team, stack, smaller(2 + step, 5), profile);
    if (progress == Progress::lost) {
      profile.significance = 0;
    } else {
      const double photons =
          tally.peak_photons / tally.windows * 2 * kPi * ::sqrt(profile.covariance.determinant());
      profile.sigmas = ::sqrt(::log(larger(1e6, 100 * photons))) + 10 / profile.significance;
      while (profile.sigmas < 9 && leaves_a_tail(team, stack, profile)) profile.sigmas *= 1.125;
    }
    team.once([&] { profiles[number] = profile; });
  }

  template <class Team>
  BB_STEP PooledStack stack_of(Team& team, std::uint64_t pool, std::uint64_t orientation) const {
    const LatticeCells lattice = owner_of<&LatticeCells::first_pool>(pool);
    int level = 0;
    auto within = static_cast<int>(pool - lattice.first_pool);
    for (; within >= lattice.pools_on(level); ++level) within -= lattice.pools_on(level);
    const auto stack_in = [&](const Bin* all, std::uint64_t number) {
      return all + number * kBinsInCell + orientation * kStackBins;
    };
    const auto tally_of = [&](int count, const auto& cell_at) {
      return team.template sum<Tally>(count, [&](Tally& sum, int number) {
        const Tally part = tallies[cell_at(number)];
        sum = {sum.windows + part.windows, sum.variance + part.variance,
               sum.peak_photons + part.peak_photons};
      });
    };
    if (level < 2) {
      const int sector = within % lattice.sectors;
      const auto cell_at = [&](int number) {  // its own, the next and the one before
        const int step = number == 2 ? lattice.sectors - 1 : number;
        return lattice.first_cell + within - sector + (sector + step) % lattice.sectors;
      };
      const double beside = level;
      return {{stack_in(cells, cell_at(0)), stack_in(cells, cell_at(level)),
               stack_in(cells, cell_at(2 * level))},
              {1, beside, beside},
              tally_of(1 + 2 * level, cell_at)};
    }
    const int reach = level == 2 ? 0 : level == 3 ? 1 : level == 4 ? 3 : lattice.rings;
    const int first = larger(within - reach, 0);
    const int last = smaller(within + reach, lattice.rings - 1);
    const Bin* outer = stack_in(rings, lattice.first_ring + last);
    return {{outer, stack_in(rings, lattice.first_ring + larger(first - 1, 0)), outer},
            {1, first > 0 ? -1.0 : 0.0, 0},
            tally_of((last + 1 - first) * lattice.sectors, [&](int number) {
              return lattice.first_cell + first * lattice.sectors + number;
            })};
  }

  // One step of adaptive moments: weighted by itself, a Gaussian has half its covariance.
  template <class Team>
  BB_STEP static Progress improve(Team& team, const PooledStack& stack, double least_significance,
                                  Profile& profile) {
    struct Weighted {
      double one, x, y, xx, xy, yy;

      BB_STEP void add(double w, double at_x, double at_y) {
        one += w;
        x += w * at_x;
        y += w * at_y;
        xx += w * at_x * at_x;
        xy += w * at_x * at_y;
        yy += w * at_y * at_y;
      }
    };
    // With w the Gaussian and m the stack's mean.
    struct Sums {
      Weighted w, wm;
      double n, m, ww;
    };
    const auto s =
        stack.sum_within<Sums>(team, profile, 5.45, [](Sums& sums, const PooledStack::Sample& bin) {
          const double w = bin.share * bounded_power_of_two(-kLog2E / 2 * bin.q);
          sums.w.add(w, bin.x, bin.y);
          sums.wm.add(w * bin.mean, bin.x, bin.y);
          sums.n += bin.share;
          sums.m += bin.share * bin.mean;
          sums.ww += w * w;
        });
    if (s.n < 12) return Progress::lost;
    const double per_bin = reciprocal(s.n);
    const double spread = s.ww - s.w.one * s.w.one * per_bin;
    if (spread < 0.01) return Progress::lost;
    const double height = (s.wm.one - s.w.one * s.m * per_bin) * reciprocal(spread);
    const double level = (s.m - height * s.w.one) * per_bin;
    profile.significance = height * stack.tally.windows * ::sqrt(spread / stack.tally.variance);
    if (profile.significance < least_significance) return Progress::lost;

    const double per_signal = 1 / (s.wm.one - level * s.w.one);
    const auto moment = [&](double of_stack, double of_weight) {
      return (of_stack - level * of_weight) * per_signal;
    };
    const double x = moment(s.wm.x, s.w.x);
    const double y = moment(s.wm.y, s.w.y);
    const Covariance was = profile.covariance.inverse();
    const Covariance now =
        Covariance{2 * (moment(s.wm.xx, s.w.xx) - x * x), 2 * (moment(s.wm.xy, s.w.xy) - x * y),
                   2 * (moment(s.wm.yy, s.w.yy) - y * y)}
            .clamped(0.3, 150);
    profile.x += x;
    profile.y += y;
    profile.covariance = now;
    if (profile.x * profile.x + profile.y * profile.y > 64) return Progress::lost;
    // The trace of (was now - 1)^2.
    const double first = was.xx * now.xx + was.xy * now.xy - 1;
    const double second = was.xy * now.xy + was.yy * now.yy - 1;
    const double change =
        first * first + second * second +
        2 * (was.xx * now.xy + was.xy * now.yy) * (was.xy * now.xx + was.yy * now.xy);
    return change < 1e-3 && x * x + y * y < 2.5e-3 ? Progress::settled : Progress::moved;
  }

  // Whether the ring just outside the ellipse holds signal, against the ring beyond it.
  template <class Team>
  BB_STEP static bool leaves_a_tail(Team& team, const PooledStack& stack, const Profile& profile) {
    struct Zone {
      double bins, sum, weights;

      BB_STEP void add(bool is_in, const PooledStack::Sample& bin) {
        const double share = is_in ? bin.share : 0;
        *this = {bins + share, sum + share * bin.mean, weights + share * bin.inverse_count};
      }
    };
    struct Zones {
      Zone inside, ring, beyond;
    };
    const double edge = profile.sigmas * profile.sigmas;
    const auto z = stack.sum_within<Zones>(team, profile, 1.75 * profile.sigmas,
                                           [&](Zones& zones, const PooledStack::Sample& bin) {
                                             const bool is_beyond = bin.q >= 1.25 * 1.25 * edge;
                                             zones.inside.add(bin.q < edge, bin);
                                             zones.ring.add(bin.q >= edge && !is_beyond, bin);
                                             zones.beyond.add(is_beyond, bin);
                                           });
    if (z.ring.bins < 2 || z.beyond.bins < 4) return false;
    const double level = z.beyond.sum / z.beyond.bins;
    const double tail = z.ring.sum - level * z.ring.bins;
    const double ratio = z.ring.bins / z.beyond.bins;
    const double error = ::sqrt((z.ring.weights + ratio * ratio * z.beyond.weights) *
                                stack.tally.variance / stack.tally.windows);
    return tail > 3 * error && tail > 0.005 * (z.inside.sum - level * z.inside.bins);
  }
};

// What the masks of a cell are drawn from.
struct CellShape {
  Profile profile;
  double reach;  // from the prediction, in pixels; DBL_MAX unless the lattice is crowded
  bool is_turned;
  int status;  // BB_SUMMED, BB_NO_REFERENCE or BB_TOO_WIDE
};

// For each cell.
struct ChooseShapes : Stacks {
  const Profile* profiles;
  CellShape* shapes;

  BB_STEP void operator()(std::uint64_t number) const {
    const LatticeCells lattice = owner_of<&LatticeCells::first_cell>(number);
    const auto cell = static_cast<int>(number - lattice.first_cell);
    CellShape shape{
        {}, reach_in(lattice.first_ring + cell / lattice.sectors), false, BB_NO_REFERENCE};
    const auto take = [&](std::uint64_t pool) {
      const Profile* both = profiles + kOrientations * pool;
      const bool is_turned = both[1].significance > 1.05 * both[0].significance;
      const Profile& profile = both[is_turned ? 1 : 0];
      const bool is_clear = profile.windows >= 8 && profile.significance > 25;
      const bool is_near = profile.x * profile.x + profile.y * profile.y < 9;
      if (is_clear || (is_near && profile.significance > 6))
        shape = {profile, shape.reach, is_turned, BB_SUMMED};
      return is_clear;
    };
    for (int level = lattice.sectors > 1 ? 0 : 2; level < LatticeCells::kLevels; ++level) {
      if (take(lattice.pool_of(cell, level))) break;
    }
    for (int inner = cell - lattice.sectors; inner >= 0 && shape.status != BB_SUMMED;
         inner -= lattice.sectors) {
      take(lattice.pool_of(inner, 2));
    }
    const Covariance& covariance = shape.profile.covariance;
    if (shape.reach == DBL_MAX &&
        3 * ::sqrt(covariance.middle() + covariance.half_gap()) > kWindowReach) {
      shape.status = BB_TOO_WIDE;
    }
    shapes[number] = shape;
  }

  // From the spacing that an eighth of the ring's windows are within.
  [[nodiscard]] BB_STEP double reach_in(std::uint64_t ring) const {
    const std::uint64_t* counts = spacings + ring * (kUncrowded + 1);
    std::uint64_t all = 0;
    UnrolledLanes<kUncrowded + 1>::each([&](int quarters) { all += counts[quarters]; });
    std::uint64_t nearer = 0;
    int spacing = 0;
    UnrolledLanes<kUncrowded>::each([&](int quarters) {
      nearer += counts[quarters];
      spacing += nearer <= all / 8 ? 1 : 0;
    });
    return spacing < kUncrowded ? 0.72 * (spacing + 0.5) / 4 : DBL_MAX;
  }
};

}  // namespace braggbench::ports
