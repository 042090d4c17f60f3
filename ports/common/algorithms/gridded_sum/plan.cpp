#include "ports/common/algorithms/gridded_sum/plan.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "ports/common/algorithms/direct_sum/placements.hpp"
#include "ports/common/algorithms/gridded_sum/contents.hpp"

namespace braggbench::ports {
namespace {

constexpr double kMostGridPoints = 1U << 29U;
constexpr double kMostSteps = 1U << 28U;  // from the origin

// Times in terms of the tuned direct sum, as measured on an EPYC and on an H200.
struct Rates {
  double blob_point;
  double sheared_blob_point;
  double transform_point;
  double window_point;
};
constexpr Rates kCpuRates{0.6, 1.5, 12, 0.5};
constexpr Rates kGpuRates{5, 6, 26, 0.7};

// The next multiple of 4 that is a product of 2, 3 and 5, for which transforms are fast.
int transform_size(double least) {
  for (auto size = 4 * static_cast<int>(std::ceil(std::min(least, kMostSteps) / 4));; size += 4) {
    int rest = size;
    for (const int prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return size;
  }
}

double volume_of(Steps steps) { return 1.0 * steps[0] * steps[1] * steps[2]; }

Mat3 scaled_rows(Vec3 factors, const Mat3& m) {
  return {factors.x * m.x, factors.y * m.y, factors.z * m.z};
}

// Blobs are drawn in lines along the middle axis, and most quickly if that is normal to the others.
// Returns the order of a cell's axes that makes it so, if any does.
Mat3 order_of_axes(const Mat3& fractionalise_per_A) {
  const auto lean = [&](int axis) {
    const Vec3 own = fractionalise_per_A[axis];
    const auto cosine = [&](Vec3 other) { return dot(own, other) / length(own) / length(other); };
    return std::hypot(cosine(fractionalise_per_A[(axis + 1) % 3]),
                      cosine(fractionalise_per_A[(axis + 2) % 3]));
  };
  const int middle = std::min({1, 2, 0}, [&](int a, int b) { return lean(a) < lean(b); });
  return {kUnitMatrix[(middle + 2) % 3], kUnitMatrix[middle], kUnitMatrix[(middle + 1) % 3]};
}

// Whether no vector of the lattice with these rows is shorter than the distance.
bool keeps_distance(const Mat3& basis, double distance) {
  const Mat3 dual = transposed(inverse(basis));
  const auto reach = [&](Vec3 row) {
    return static_cast<int>(std::min(distance * length(row), 5.0));
  };
  const Steps most{{reach(dual.x), reach(dual.y), reach(dual.z)}};
  if (std::max({most[0], most[1], most[2]}) == 5) return false;  // too oblique to search
  for (int h = 0; h <= most[0]; ++h) {
    for (int k = -most[1]; k <= most[1]; ++k) {
      for (int l = -most[2]; l <= most[2]; ++l) {
        const double found = length(Vec3{1.0 * h, 1.0 * k, 1.0 * l} * basis);
        if (found > 0 && found < distance) return false;
      }
    }
  }
  return true;
}

class Planner {
 public:
  Planner(const bb_direct_sum& problem, GridGoal goal, const Surveyor& surveyor)
      : Planner(problem, goal, surveyor.of_indices()) {
    constexpr bb_operator kNoSymmetry{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {}};
    placements_ = applies_symmetry_last_
                      ? placements_of(problem, &kNoSymmetry, 1)
                      : placements_of(problem, problem.symmetry, problem.symmetry_count);
    for (Placement& one : placements_) one = {frame_ * one.matrix_per_A, frame_ * one.shift};
    extent_ = surveyor.of_positions(placements_);
  }

  [[nodiscard]] std::optional<GridPlan> cheapest() const {
    std::optional<GridPlan> best;
    const auto consider = [&](const std::optional<GridPlan>& plan) {
      if (plan && (!best || plan->cost_terms < best->cost_terms)) best = plan;
    };
    for (int choice = 0; choice < 12; ++choice) {
      const double decay = std::pow(1.25, choice);
      if (is_periodic_) {
        consider(plan_with(decay, 0));
      } else {
        for (const int width : kWindowWidths) consider(plan_with(decay, width));
      }
    }
    return best;
  }

 private:
  Planner(const bb_direct_sum& problem, GridGoal goal, const Maxima& indices)
      : problem_(problem),
        goal_(goal),
        fractionalise_(as_mat3(problem.fractionalise_per_A)),
        most_q_along_(indices.first),
        most_q_(std::max(std::sqrt(indices.second.x), 1e-4)),
        is_periodic_(indices.second.y == 0),
        tolerance_(goal.is_mixed
                       ? 12 * FLT_EPSILON
                       : std::min((16 + 4 * std::sqrt(terms_of(problem))) * DBL_EPSILON, 2e-12)),
        applies_symmetry_last_(is_periodic_ && has_rigid_symmetry(problem, tolerance_ / 64)),
        frame_(is_periodic_ ? order_of_axes(fractionalise_) : inverse(fractionalise_)),
        contents_(problem, most_s_squared()) {}

  [[nodiscard]] double most_s_squared() const { return most_q_ * most_q_ / 4; }
  [[nodiscard]] double blob_count() const {
    return static_cast<double>(placements_.size()) * problem_.atom_count;
  }

  // The narrowest Gaussian falls to exp(-decay) at the highest resolution.
  [[nodiscard]] std::optional<GridPlan> plan_with(double decay, int window_width) const {
    GridPlan plan{};
    const double narrowest_A2 = decay / most_s_squared();
    plan.blur_A2 = narrowest_A2 - contents_.least_b_A2;
    // Errors follow the atoms' weight, and the bound follows the share of it that is left.
    const double share = contents_.least_share * std::exp(-plan.blur_A2 * most_s_squared());
    const double allowed = tolerance_ * share / 4;
    if (!(allowed > 1e-20 && allowed < 1e-3)) return std::nullopt;
    plan.cutoff = -std::log(allowed);
    plan.window_width = window_width;
    plan.has_imaginary_part = contents_.has_imaginary_part;
    plan.applies_symmetry_last = applies_symmetry_last_;

    const Vec3 steps_per_unit = sampling(4 * (plan.cutoff - decay) / narrowest_A2);
    if (!lay_out_box(steps_per_unit, plan)) return std::nullopt;
    double gain_of_noise = 1;
    if (is_periodic_) {
      size_for_whole_indices(steps_per_unit, plan);
    } else if (!size_for_window(allowed, plan, gain_of_noise)) {
      return std::nullopt;
    }
    if (std::max({volume_of(plan.size), volume_of(plan.box.count), volume_of(plan.crop.count)}) >
        kMostGridPoints) {
      return std::nullopt;
    }
    count_work(narrowest_A2, plan);
    // The first limit is for single structure factors, and the second for their L2 error.
    const double most_noise =
        std::min(tolerance_ * std::sqrt(terms_of(problem_)) / 2, goal_.is_mixed ? 1e-6 : 5e-12);
    if (!(gain_of_noise * rounding_noise(plan) <= most_noise * share)) return std::nullopt;
    return plan;
  }

  // The steps in a cell's edges, or in an angstrom. Each alias of an index must have a squared
  // length that exceeds the index's own by the margin.
  [[nodiscard]] Vec3 sampling(double margin_per_A2) const {
    const auto period_for = [&](double q) { return q + std::sqrt(q * q + margin_per_A2); };
    if (!is_periodic_)
      return {period_for(most_q_along_.x), period_for(most_q_along_.y),
              period_for(most_q_along_.z)};
    const Mat3 reciprocal = frame_ * fractionalise_;
    const double distance_per_A = period_for(most_q_);
    Vec3 steps{};
    for (int attempt = 0; attempt < 180; ++attempt) {
      const double stretch = std::pow(1.04, attempt);
      const auto along = [&](Vec3 row) {
        return 1.0 * transform_size(stretch * distance_per_A / length(row));
      };
      steps = {along(reciprocal.x), along(reciprocal.y), along(reciprocal.z)};
      if (keeps_distance(scaled_rows(steps, reciprocal), distance_per_A)) return steps;
    }
    return {kMostSteps, kMostSteps, kMostSteps};
  }

  bool lay_out_box(Vec3 steps_per_unit, GridPlan& plan) const {
    const Mat3 steps_per_A =
        scaled_rows(steps_per_unit, is_periodic_ ? frame_ * fractionalise_ : kUnitMatrix);
    plan.covariance_per_A2 = 1 / (8 * kPi * kPi) * (steps_per_A * transposed(steps_per_A));
    plan.to_cycles = scaled_rows({1 / steps_per_unit.x, 1 / steps_per_unit.y, 1 / steps_per_unit.z},
                                 is_periodic_ ? frame_ : transposed(fractionalise_));
    for (const Placement& one : placements_) {
      plan.placements.push_back({scaled_rows(steps_per_unit, one.matrix_per_A),
                                 scaled_rows(steps_per_unit, kUnitMatrix) * one.shift});
    }
    double period[3]{};
    for (int axis = 0; axis < 3; ++axis) {
      const double reach = std::sqrt(2 * plan.cutoff * (contents_.most_b_A2 + plan.blur_A2) *
                                     plan.covariance_per_A2[axis][axis]);
      double low = -extent_.second[axis] * steps_per_unit[axis];
      double high = extent_.first[axis] * steps_per_unit[axis];
      if (is_periodic_ && std::max({high - low, high / 4, -low / 4}) > steps_per_unit[axis]) {
        low = 0;
        high = period[axis] = steps_per_unit[axis];
      }
      if (!(reach < kMostBlobReach - 1 && low > -kMostSteps && high < kMostSteps)) return false;
      plan.reach[axis] = static_cast<int>(reach) + 1;
      plan.box.first[axis] = static_cast<int>(std::floor(low - reach)) - 1;
      plan.box.count[axis] = static_cast<int>(std::ceil(high + reach)) + 2 - plan.box.first[axis];
    }
    plan.period = as_vec3(period);
    return true;
  }

  static void crop_to(Vec3 most_points, GridPlan& plan) {
    for (int axis = 0; axis < 3; ++axis) {
      const int most = static_cast<int>(most_points[axis]) + plan.window_width / 2 + 1;
      // The transform of a real density is known from one half.
      plan.crop.first[axis] = axis == 2 ? -plan.window_width / 2 : -most;
      plan.crop.count[axis] = most + 1 - plan.crop.first[axis];
    }
  }

  void size_for_whole_indices(Vec3 steps, GridPlan& plan) const {
    for (int axis = 0; axis < 3; ++axis) plan.size[axis] = static_cast<int>(steps[axis]);
    const Mat3 edges_A = frame_ * transposed(inverse(fractionalise_));
    crop_to(most_q_ * Vec3{length(edges_A.x), length(edges_A.y), length(edges_A.z)}, plan);
  }

  // With a box that fills the share p of the transform, a Kaiser-Bessel window of width w errs by
  // 2 g exp(-g) on each axis, where g = pi w sqrt(1 - p).
  bool size_for_window(double allowed, GridPlan& plan, double& gain_of_noise) const {
    double g = -std::log(allowed);
    for (int round = 0; round < 2; ++round) g = std::log(3 * g / allowed);
    const double widest = kPi * plan.window_width;
    const double filled = std::min(1 - g * g / (widest * widest), 0.8);
    if (filled < 0.3) return false;
    plan.window_beta = widest * (1 - filled / 2);
    // Dividing by the window's transform raises the edges of the box, and their rounding with them.
    gain_of_noise = std::exp(1.5 * (plan.window_beta - widest * std::sqrt(1 - filled)));
    double most_points[3];
    for (int axis = 0; axis < 3; ++axis) {
      // The outer half of the margin holds too little density to count.
      const int count = plan.box.count[axis];
      plan.size[axis] = transform_size(std::max((count - plan.reach[axis]) / filled, 1.2 * count));
      const double steps_per_A = std::sqrt(8 * kPi * kPi * plan.covariance_per_A2[axis][axis]);
      most_points[axis] = plan.size[axis] * most_q_along_[axis] / steps_per_A;
    }
    crop_to(as_vec3(most_points), plan);
    return true;
  }

  void count_work(double narrowest_A2, GridPlan& plan) const {
    const Mat3& c = plan.covariance_per_A2;
    const auto spread = [&](double b_A2) { return std::sqrt(b_A2 * b_A2 * b_A2 * determinant(c)); };
    plan.most_density = contents_.weight * static_cast<double>(placements_.size()) /
                        (std::pow(2 * kPi, 1.5) * spread(narrowest_A2));
    plan.blob_points = blob_count() * 4 * kPi / 3 * std::pow(2 * plan.cutoff, 1.5) *
                       spread(contents_.mean_widest_b_A2 + plan.blur_A2);
    const Rates rates = goal_.is_on_gpu ? kGpuRates : kCpuRates;
    const double sheared = is_sheared(c) ? 1 : contents_.anisotropic_share;
    constexpr double kPointsForALookup = 20;
    const double window_points =
        is_periodic_ ? kPointsForALookup * problem_.symmetry_count : std::pow(plan.window_width, 3);
    plan.cost_terms =
        (plan.has_imaginary_part ? 2 : 1) *
        (plan.blob_points *
             (sheared * rates.sheared_blob_point + (1 - sheared) * rates.blob_point) +
         (volume_of(plan.size) + volume_of(plan.box.count) / 4) * rates.transform_point +
         static_cast<double>(problem_.index_count) * window_points * rates.window_point);
  }

  // Relative to the root mean square of an F without blur. It comes from the transform, from
  // additions to crowded points, and from a density that is summed in fixed point.
  [[nodiscard]] double rounding_noise(const GridPlan& plan) const {
    const double additions = blob_count() * std::sqrt(plan.blob_points / blob_count());
    const double unit =
        0x1p-62 * plan.most_density / (contents_.weight * static_cast<double>(placements_.size()));
    return 8 * DBL_EPSILON + additions * (DBL_EPSILON / volume_of(plan.box.count) + 0.3 * unit);
  }

  const bb_direct_sum& problem_;
  GridGoal goal_;
  Mat3 fractionalise_;
  Vec3 most_q_along_;  // per angstrom, on each Cartesian axis
  double most_q_;
  bool is_periodic_;
  double tolerance_;  // as a share of the sum of the terms' moduli
  bool applies_symmetry_last_;
  Mat3 frame_;  // from fractional positions to the grid's axes
  CellContents contents_;
  std::vector<Placement> placements_;  // into the frame
  Maxima extent_{};
};

}  // namespace

std::optional<GridPlan> plan_grid(const bb_direct_sum& problem, GridGoal goal,
                                  const Surveyor& surveyor) {
  return Planner(problem, goal, surveyor).cheapest();
}

std::optional<GridPlan> plan_grid(const bb_direct_sum& problem, GridGoal goal) {
  const auto of_positions = [&](const std::vector<Placement>& placements) {
    const PlacedAtoms placed{problem.atoms, placements.data(), problem.atom_count,
                             static_cast<std::uint32_t>(placements.size())};
    return maxima_of(placed);
  };
  return plan_grid(problem, goal, {[&] { return maxima_of(IndexReach{problem}); }, of_positions});
}

}  // namespace braggbench::ports
