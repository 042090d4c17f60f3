#include "reference/crystal.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace braggbench::reference {
namespace {

using std::numbers::pi;

// D = (h, k, l) less a node, which a class may hold in fixed point.
Index offset_from(const Vector3d& node, const Index& index, const Rounding& rounding) {
  return {index.value - node, index.error.array() + rounding.fraction_step};
}

// Calls visit(node) for each node, other than the nearest, that rounding could make the nearest.
template <class Visit>
void for_each_rival_node(const Index& index, const Rounding& rounding, Visit visit) {
  const Vector3d nearest = nearest_node(index.value);
  const Index offset = offset_from(nearest, index, rounding);
  const Eigen::Array<bool, 3, 1> tied = offset.value.array().abs() + offset.error.array() >= 0.5;
  if (!tied.any()) return;
  for (unsigned axes = 1; axes < 8; ++axes) {
    const Eigen::Array<bool, 3, 1> moved((axes & 1U) != 0, (axes & 2U) != 0, (axes & 4U) != 0);
    if ((moved && !tied).any()) continue;
    visit(Vector3d(nearest.array() + moved.cast<double>() * offset.value.array().sign()));
  }
}

// Laue's interference function of a row of N cells: g = sin(pi N D) / sin(pi D).
double grating(double cells, double offset) {
  return offset == 0 ? cells : std::sin(pi * cells * offset) / std::sin(pi * offset);
}

// The slope of g is at most pi (N + |g|) / |sin(pi D)|. Its curvature is at most pi^2 N^3 / 3,
// which bounds the slope near D = 0.
Estimate bounded_grating(double cells, double offset, double offset_error) {
  const double value = grating(cells, offset);
  const double sine = std::sin(pi * offset);
  const double peak_curvature = pi * pi * cells * cells * cells / 3;
  const double flank = std::max(std::abs(sine) - pi * offset_error, 0.0);
  const double largest_numerator = std::abs(value * sine) + pi * cells * offset_error;
  const double slope = std::min(peak_curvature * (std::abs(offset) + offset_error),
                                pi * (cells + std::min(cells, largest_numerator / flank)) / flank);
  return Estimate::within(value, slope * offset_error);
}

// The Fourier transform of a solid sphere, 3 (sin x / x - cos x) / x^2, or its series for small x.
constexpr double kLeastPlainX = 0.01;
double sphere_transform(double x) {
  if (x < kLeastPlainX) return 1 - x * x / 10 + x * x * x * x / 280;
  return 3 * (std::sin(x) / x - std::cos(x)) / (x * x);
}

// Its slope is at most x / 5, and at most 3.5 / x^2.
Estimate bounded_sphere_transform(double x, double x_error) {
  const double nearest_x = std::max(x - x_error, 0.0);
  const double slope = std::min((x + x_error) / 5, 3.5 / (nearest_x * nearest_x));
  const double cancellation = x < kLeastPlainX ? 0 : 12 * kEpsilon64 / (x * x);
  return Estimate::within(sphere_transform(x), slope * x_error + cancellation);
}

// rho = |spot_metric D|
Estimate spot_radius(const bb_crystal& crystal, const Index& offset, const Rounding& rounding) {
  const Matrix3d metric = as_matrix(&crystal.spot_metric[0][0]);
  const Vector3d error = offset.error + 2 * rounding.term_epsilon * offset.value.cwiseAbs();
  return Estimate::within((metric * offset.value).norm(), (metric.cwiseAbs() * error).norm());
}

Condition is_below_cutoff(const bb_crystal& crystal, const Estimate& radius) {
  return Condition::less(radius.value, std::sqrt(crystal.spot_cutoff), radius.high - radius.value);
}

// exp(-rho^2 / 0.63), which may be taken as 0 below the floor.
Estimate gaussian(const Estimate& radius, double floor) {
  const Estimate exponent = (1 / kGaussWidth) * squared(radius);
  const double low = std::exp(-exponent.high);
  const double high = std::exp(-exponent.low);
  if (low * low < floor) return {std::exp(-exponent.value), 0, std::max(high, std::sqrt(floor))};
  return {std::exp(-exponent.value), low, high};
}

// L, for the four shapes of James Holton's nanoBragg.
Estimate lattice_factor(const bb_crystal& crystal, const Index& offset, const Rounding& rounding) {
  const Vector3d cells(crystal.cell_count[0], crystal.cell_count[1], crystal.cell_count[2]);
  if (crystal.shape == BB_SQUARE) {
    Estimate product = Estimate::exact(1);
    for (int axis = 0; axis < 3; ++axis) {
      product = product * bounded_grating(cells[axis], offset.value[axis], offset.error[axis]);
    }
    return product;
  }
  const Estimate radius = spot_radius(crystal, offset, rounding);
  constexpr double kRoundPeak = 0.723601254558268;  // sqrt(pi / 6), for a sphere within the block
  Estimate profile = Estimate::exact(1);
  if (crystal.shape == BB_ROUND) {
    profile =
        kRoundPeak * bounded_sphere_transform(pi * radius.value, pi * (radius.high - radius.value));
  } else if (crystal.shape == BB_GAUSS) {
    profile = gaussian(radius, std::max(crystal.gauss_floor, rounding.gauss_floor));
  }
  return choose(is_below_cutoff(crystal, radius), cells.prod() * profile, Estimate::exact(0));
}

double amplitude_at(const bb_crystal& crystal, const bb_structure_factors& table,
                    const Vector3d& node) {
  std::size_t position = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double step = node[axis] - table.first[axis];
    if (step < 0 || step >= table.count[axis]) return crystal.default_amplitude;
    position = position * table.count[axis] + static_cast<std::size_t>(step);
  }
  return table.amplitudes[position];
}

// h_min + 2 <= h <= h_max - 2 on all three axes.
Condition can_interpolate(const bb_structure_factors& table, const Index& index,
                          const Rounding& rounding) {
  Condition inside{true, false};
  for (int axis = 0; axis < 3; ++axis) {
    const double h = index.value[axis];
    const double error = index.error[axis] + rounding.fraction_step;
    const double lowest = table.first[axis] + 2;
    const double highest = table.first[axis] + table.count[axis] - 3;
    if (lowest > highest) return {};
    inside =
        both(inside, both(!Condition::less(h, lowest, error), !Condition::less(highest, h, error)));
  }
  return inside;
}

// The weight at t of node `node` among the nodes -1, 0, 1, 2.
double lagrange_weight(int node, double t) {
  double weight = 1;
  for (int other = -1; other <= 2; ++other) {
    if (other != node) weight *= (t - other) / (node - other);
  }
  return weight;
}

// The weights' moduli sum to at most 1.25 an axis, and those of their slopes to at most 2.34.
Estimate tricubic_amplitude(const bb_crystal& crystal, const bb_structure_factors& table,
                            const Index& index, const Rounding& rounding) {
  const Vector3d corner = index.value.array().floor();
  const Vector3d t = index.value - corner;
  double sum = 0;
  double largest = 0;
  for (int i = -1; i <= 2; ++i) {
    for (int j = -1; j <= 2; ++j) {
      for (int k = -1; k <= 2; ++k) {
        const double amplitude = amplitude_at(crystal, table, corner + Vector3d(i, j, k));
        sum += lagrange_weight(i, t.x()) * lagrange_weight(j, t.y()) * lagrange_weight(k, t.z()) *
               amplitude;
        largest = std::max(largest, std::abs(amplitude));
      }
    }
  }
  const double index_error = offset_from(corner, index, rounding).error.sum();
  return Estimate::within(
      sum, largest * 1.25 * 1.25 * (2.34 * index_error + 1.25 * 8 * rounding.term_epsilon));
}

}  // namespace

std::vector<Matrix3d> turned_cells(const bb_crystal& crystal) {
  const Matrix3d cell = as_matrix(&crystal.cell_A[0][0]);
  std::vector<Matrix3d> cells;
  for (std::uint32_t step = 0; step < crystal.phi_count; ++step) {
    const Matrix3d spindle =
        rotation(as_vector(crystal.spindle), crystal.first_phi_rad + step * crystal.phi_step_rad);
    for (std::size_t domain = 0; domain < crystal.domain_count; ++domain) {
      const Matrix3d turn = as_matrix(crystal.domains + 9 * domain) * spindle;
      cells.emplace_back(cell * turn.transpose());
    }
  }
  return cells;
}

Estimate intensity(const bb_crystal& crystal, const bb_structure_factors& table, const Index& index,
                   const Rounding& rounding) {
  const Condition interpolate =
      crystal.tricubic != 0 ? can_interpolate(table, index, rounding) : Condition{};
  const Estimate interpolated =
      interpolate.possible() ? tricubic_amplitude(crystal, table, index, rounding) : Estimate{};
  const auto intensity_about = [&](const Vector3d& node) {
    const Estimate amplitude =
        choose(interpolate, interpolated, Estimate::exact(amplitude_at(crystal, table, node)));
    return squared(amplitude *
                   lattice_factor(crystal, offset_from(node, index, rounding), rounding));
  };
  Estimate result = intensity_about(nearest_node(index.value));
  for_each_rival_node(index, rounding, [&](const Vector3d& node) {
    result = result.or_else(intensity_about(node));
  });
  return result;
}

Condition is_in_spot(const bb_crystal& crystal, const Index& index, const Rounding& rounding) {
  const auto in_spot_of = [&](const Vector3d& node) {
    return is_below_cutoff(crystal,
                           spot_radius(crystal, offset_from(node, index, rounding), rounding));
  };
  Condition result = in_spot_of(nearest_node(index.value));
  for_each_rival_node(index, rounding, [&](const Vector3d& node) {
    const Condition rival = in_spot_of(node);
    result.doubtful = result.doubtful || rival.doubtful || rival.holds != result.holds;
  });
  return result;
}

}  // namespace braggbench::reference
