// The search for orientations, in single precision. The product of a lattice's vector with each of
// its spots is a whole number. So one vector is tried all over a sphere, and the cell is then
// turned about the best of those.
#pragma once

#include "ports/common/algorithms/indexing/scene.hpp"
#include "ports/common/arithmetic/lanes.hpp"

namespace braggbench::ports {

// The points centre + cos(phi) first + sin(phi) second.
struct Circle {
  Vec3 centre_A;
  Vec3 first_A;
  Vec3 second_A;

  [[nodiscard]] BB_INLINE Vec3 at(double turns) const {
    return centre_A + ::cos(2 * kPi * turns) * first_A + ::sin(2 * kPi * turns) * second_A;
  }
};

// A point of a circle for each lane.
template <class Lanes>
struct PointsOnCircle {
  BB_INLINE PointsOnCircle(const Circle& circle, int first_step, float turns_of_step) {
    const auto along = [&](int axis, float cosine, float sine) {
      return static_cast<float>(circle.centre_A[axis]) +
             cosine * static_cast<float>(circle.first_A[axis]) +
             sine * static_cast<float>(circle.second_A[axis]);
    };
    // cos(2 pi t) = sin(pi (1/2 - 2 |t|)) for |t| <= 1/2
    const auto cosine_of = [](float turns) {
      return static_cast<float>(kPi) * sin_pi_over_pi(0.5F - 2 * ::fabsf(miss_of(turns)));
    };
    Lanes::each([&](int lane) {
      const float turns = static_cast<float>(first_step + lane) * turns_of_step;
      const float cosine = cosine_of(turns);
      const float sine = cosine_of(turns - 0.25F);
      x[lane] = along(0, cosine, sine);
      y[lane] = along(1, cosine, sine);
      z[lane] = along(2, cosine, sine);
    });
  }

  [[nodiscard]] BB_INLINE float miss(int lane, FloatSpot spot) const {
    return ::fabsf(miss_of(x[lane] * spot.x + y[lane] * spot.y + z[lane] * spot.z));
  }

  PerLane<Lanes, float> x;
  PerLane<Lanes, float> y;
  PerLane<Lanes, float> z;
};

struct BestStep {
  float misfit;
  int step;
};

// misfits_from(step) gives the misfits of that step and the next, one for each lane.
template <class Lanes, class Team, class Misfits>
BB_STEP BestStep best_step(Team& team, int step_count, const Misfits& misfits_from) {
  const int slots = smaller(64, (step_count + Lanes::kCount - 1) / Lanes::kCount);
  std::uint64_t* const best_of_slot = team.scratch();
  team.each(slots, [&](int slot) {
    BestStep best{INFINITY, 0};
    for (int first = slot * Lanes::kCount; first < step_count; first += slots * Lanes::kCount) {
      const PerLane<Lanes, float> misfits = misfits_from(first);
      UnrolledLanes<Lanes::kCount>::each([&](int lane) {
        if (misfits[lane] < best.misfit) best = {misfits[lane], first + lane};
      });
    }
    best_of_slot[slot] = bit_cast<std::uint64_t>(best);
  });
  BestStep best{INFINITY, 0};
  for (int slot = 0; slot < slots; ++slot) {
    const auto one = bit_cast<BestStep>(best_of_slot[slot]);
    if (one.misfit < best.misfit) best = one;
  }
  return best;
}

// A spot whose product with a vector misses a whole number by more is of another lattice.
inline constexpr float kWidestMiss = 0.25F;

// Half a sphere, as thick as the cell is uncertain, is covered by circles about the thin axis.
// A team takes a share of them, and keeps their best point.
template <class Lanes>
struct SampleSphere {
  static constexpr bool kHasFewTeams = true;
  IndexingScene scene;

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t number) const {
    const int trials = scene.plan.vector_count * kSharesOfSphere;
    FrameSearch& search = scene.searches[number / trials];
    if (search.spot_count == 0) return;
    const int place = static_cast<int>(number % trials);
    const double length_A = scene.plan.vectors[place / kSharesOfSphere].length_A;
    Vec3 vector_A = best_of_share(team, search, length_A, place % kSharesOfSphere);
    float score = 0;
    if (dot(vector_A, vector_A) > 0) {
      for (int round = 0; round < 2; ++round) vector_A = refined(team, search, vector_A, length_A);
      score = static_cast<float>(total_over(team, search.spot_count, [&](int n) {
        return 0.25 - ::fabs(split(dot(vector_A, search.spots_per_A[n].widened())).remainder);
      }));
    }
    team.once([&] {
      search.vectors_A.trials[place] = vector_A;
      search.vectors_A.scores[place] = score;
    });
  }

 private:
  template <class Team>
  BB_STEP Vec3 best_of_share(Team& team, const FrameSearch& search, double length_A,
                             int share) const {
    const double inner_A = length_A * (1 - scene.plan.most_strain / 2);
    const double outer_A = length_A * (1 + scene.plan.most_strain / 2);
    const int ring_count = 1 + static_cast<int>(outer_A / search.step_A);
    const double width_A = outer_A / ring_count;
    const auto height_A = [](double sphere_A, double radius_A) {
      return ::sqrt(larger(sphere_A * sphere_A - radius_A * radius_A, 0.0));
    };
    float least = INFINITY;
    Circle best_circle{};
    double best_turns = 0;
    // The outer rings are longer and thicker, so every other round of shares goes backwards.
    for (int round = 0; round * kSharesOfSphere < ring_count; ++round) {
      const int ring = ring_count - 1 - round * kSharesOfSphere -
                       (round % 2 == 0 ? share : kSharesOfSphere - 1 - share);
      if (ring < 0) break;
      const double radius_A = (ring + 0.5) * width_A;
      const double low_A = height_A(inner_A, radius_A);
      const double depth_A = height_A(outer_A, radius_A) - low_A;
      const int layers = 1 + static_cast<int>(depth_A / search.thin_step_A);
      const int steps = 1 + static_cast<int>(2 * kPi * radius_A / search.step_A);
      for (int layer = 0; layer < layers; ++layer) {
        const Circle circle{(low_A + (layer + 0.5) * depth_A / layers) * search.axes.z,
                            radius_A * search.axes.x, radius_A * search.axes.y};
        const BestStep best = best_step<Lanes>(team, steps, [&](int first) {
          return misfits_of({circle, first, 1 / static_cast<float>(steps)}, search);
        });
        if (best.misfit >= least) continue;
        least = best.misfit;
        best_circle = circle;
        best_turns = static_cast<double>(best.step) / steps;
      }
    }
    return best_circle.at(best_turns);
  }

  BB_STEP static PerLane<Lanes, float> misfits_of(const PointsOnCircle<Lanes>& points,
                                                  const FrameSearch& search) {
    PerLane<Lanes, float> misfits{};
    for (int n = 0; n < search.spot_count; ++n) {
      const FloatSpot spot = search.spots_per_A[n];
      Lanes::each([&](int lane) { misfits[lane] += points.miss(lane, spot); });
    }
    return misfits;
  }

  // A step of weighted least squares. Its length is restrained, since a still hardly shows the part
  // of a vector along the beam.
  template <class Team>
  BB_STEP Vec3 refined(Team& team, const FrameSearch& search, Vec3 vector_A,
                       double length_A) const {
    struct Sums {
      Mat3 squares;
      Vec3 products;
    };
    const auto sums = team.template sum<Sums>(search.spot_count, [&](Sums& to, int n) {
      const Vec3 spot = search.spots_per_A[n].widened();
      const double miss = split(dot(vector_A, spot)).remainder;
      const Vec3 weighted = larger(1 - ::fabs(miss) / (1.2 * kWidestMiss), 0.0) * spot;
      to = {to.squares + outer(weighted, spot), to.products - miss * weighted};
    });
    constexpr double kUsualMiss = 0.1;
    const double stiffness = kUsualMiss / (length_A * scene.plan.most_strain / 4);
    const double damping = kUsualMiss / search.thin_step_A;
    const Vec3 radial = stiffness * normalised(vector_A);
    const Mat3 squares = sums.squares + outer(radial, radial) + diagonal(damping * damping);
    const Vec3 products = sums.products + stiffness * (length_A - length(vector_A)) * radial;
    return vector_A + inverse(squares) * products;
  }
};

// A team turns the cell, at one of its scales, about one of the best vectors.
template <class Lanes>
struct TurnCell {
  static constexpr bool kHasFewTeams = true;
  IndexingScene scene;

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t number) const {
    FrameSearch& search = scene.searches[number / kTurnedCells];
    if (search.spot_count == 0) return;
    const int place = static_cast<int>(number % kTurnedCells);
    const int chosen = search.vectors_A.best[place / kTurnedScales];
    Turned best{};
    if (search.vectors_A.scores[chosen] > 0) {
      const double scale = 1 + (place % kTurnedScales - 1) * scene.plan.most_strain / 3;
      best = turn(team, search, scene.plan.vectors[chosen / kSharesOfSphere],
                  search.vectors_A.trials[chosen], scale);
    }
    team.once([&] {
      search.cells_A.trials[place] = best.cell_A;
      search.cells_A.scores[place] = best.score;
    });
  }

 private:
  static constexpr int kWords = kSearchedSpots / 64;

  struct Turned {
    Mat3 cell_A;
    float score;
  };

  template <class Team>
  BB_STEP static Turned turn(Team& team, const FrameSearch& search, const SoughtVector& sought,
                             Vec3 vector_A, double scale) {
    PerLane<UnrolledLanes<kWords>, std::uint64_t> in_planes{};
    int count = 0;
    for (int word = 0; 64 * word < search.spot_count; ++word) {
      in_planes[word] = team.vote(smaller(64, search.spot_count - 64 * word), [&](int bit) {
        const double index = dot(vector_A, search.spots_per_A[64 * word + bit].widened());
        return ::fabs(split(index).remainder) < kWidestMiss;
      });
      count += Team::count_bits(in_planes[word]);
    }
    const Vec3 z = normalised(vector_A);
    const Vec3 x = across(z, search.axes);
    double radius_A = 0;
    for (const Vec3 other : sought.others_A) radius_A = larger(radius_A, ::hypot(other.x, other.y));
    const int steps = 1 + static_cast<int>(2 * kPi * radius_A / search.step_A / sought.fold);
    const float turns_of_step = 1 / static_cast<float>(steps * sought.fold);

    Turned best{};
    for (int hand = 0; hand < sought.hands; ++hand) {
      const Vec3 y = (hand == 0 ? 1 : -1) * cross(z, x);
      const auto circle_of = [&](Vec3 axis_A) {
        return Circle{axis_A.z / sought.length_A * vector_A, scale * (axis_A.x * x + axis_A.y * y),
                      scale * (axis_A.x * y - axis_A.y * x)};
      };
      const BestStep found = best_step<Lanes>(team, steps, [&](int first) {
        const PointsOnCircle<Lanes> one(circle_of(sought.others_A[0]), first, turns_of_step);
        const PointsOnCircle<Lanes> two(circle_of(sought.others_A[1]), first, turns_of_step);
        PerLane<Lanes, float> misfits{};
        for (int word = 0; word < kWords; ++word) {
          for_each_bit<Team>(in_planes[word], [&](int bit) {
            const FloatSpot spot = search.spots_per_A[64 * word + bit];
            Lanes::each([&](int lane) {
              misfits[lane] += smaller(one.miss(lane, spot) + two.miss(lane, spot), 0.5F);
            });
          });
        }
        return misfits;
      });
      const float score = 0.45F * static_cast<float>(count) - found.misfit;
      if (score <= best.score) continue;
      const double turns = static_cast<double>(found.step) * turns_of_step;
      best = {{circle_of(sought.cell_A.x).at(turns), circle_of(sought.cell_A.y).at(turns),
               circle_of(sought.cell_A.z).at(turns)},
              score};
    }
    return best;
  }
};

// A thread finds the rank of one trial.
struct RankVectors {
  FrameSearch* searches;
  int count;

  BB_STEP void operator()(std::uint64_t number) const {
    FrameSearch& search = searches[number / count];
    if (search.spot_count > 0) search.vectors_A.rank(static_cast<int>(number % count), count);
  }
};

struct RankCells {
  FrameSearch* searches;

  BB_STEP void operator()(std::uint64_t number) const {
    FrameSearch& search = searches[number / kTurnedCells];
    if (search.spot_count > 0)
      search.cells_A.rank(static_cast<int>(number % kTurnedCells), kTurnedCells);
  }
};

}  // namespace braggbench::ports
