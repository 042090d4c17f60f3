#include "reference/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

namespace braggbench::reference {
namespace {

// The factor of the first candidate for which a condition holds, or 0 if there is none.
// Doubtful candidates before the first certain one are right too.
class FirstMatch {
 public:
  void consider(Condition condition, const Estimate& factor) {
    if (!condition.possible()) return;
    range_ = range_ ? range_->or_else(factor) : factor;
    if (condition.holds && !value_) value_ = factor.value;
    settled_ = condition.certain();
  }

  [[nodiscard]] bool settled() const { return settled_; }

  [[nodiscard]] Estimate result() const {
    const Estimate found = range_.value_or(Estimate{});
    const Estimate range = settled_ ? found : found.or_else(Estimate{});
    return {value_.value_or(0), range.low, range.high, range.is_tied};
  }

 private:
  std::optional<Estimate> range_;
  std::optional<double> value_;
  bool settled_ = false;
};

// q = (d - k) / lambda
Vector3d scattering_vector_per_A(const Ray& ray, const bb_source& source) {
  return (ray.direction - as_vector(source.direction)) / source.wavelength_A;
}

}  // namespace

Simulation::Simulation(const bb_simulation& problem, const Rounding& rounding)
    : problem_(problem),
      detector_(*problem.detector),
      beam_(*problem.beam),
      crystal_(*problem.crystal),
      rounding_(rounding),
      points_(sample_points(detector_)),
      cells_(turned_cells(crystal_)) {
  // The rounding of phi itself moves the indices by as much as that of a direction, each radian.
  const double largest_phi_rad =
      std::abs(crystal_.first_phi_rad) + crystal_.phi_count * std::abs(crystal_.phi_step_rad);
  index_error_scale_A_ = (1 + largest_phi_rad / 4) * cells_.front().rowwise().norm();
}

Index Simulation::index_of(const Ray& ray, const bb_source& source, const Matrix3d& cell) const {
  return {cell * scattering_vector_per_A(ray, source),
          index_error_scale_A_ * (ray.direction_error / source.wavelength_A)};
}

Condition Simulation::is_within_dmin(const Ray& ray, const bb_source& source) const {
  return !Condition::less(1, problem_.dmin_A * scattering_vector_per_A(ray, source).norm(),
                          problem_.dmin_A * ray.direction_error / source.wavelength_A);
}

Condition Simulation::is_live(const Ray& ray, const bb_source& source) const {
  Condition in_any_spot;
  for (const Matrix3d& cell : cells_) {
    in_any_spot = either(in_any_spot, is_in_spot(crystal_, index_of(ray, source, cell), rounding_));
    if (in_any_spot.certain()) break;
  }
  return both(is_within_dmin(ray, source), in_any_spot);
}

// The sum over phi steps and domains of F^2 L^2 + W.
Estimate Simulation::scattering(const Ray& ray, const bb_source& source) const {
  const Condition within_dmin = is_within_dmin(ray, source);
  if (!within_dmin.possible()) return {};
  Estimate sum;
  for (const Matrix3d& cell : cells_) {
    sum +=
        intensity(crystal_, crystal_.tables[source.table], index_of(ray, source, cell), rounding_);
    sum += Estimate::exact(problem_.water_per_sample);
  }
  return choose(within_dmin, sum, Estimate{});
}

// The one P of a pixel, for the samplings other than BB_EVERY_SAMPLE.
Estimate Simulation::pixel_polarisation(const Pixel& pixel, std::uint32_t sampling) const {
  if (beam_.apply_polarisation == 0) return Estimate::exact(1);
  const bool backwards = sampling == BB_LAST_LIVE_SAMPLE;
  std::vector<SamplePoint> points = points_;
  if (backwards) {
    std::sort(points.begin(), points.end(), [](const SamplePoint& a, const SamplePoint& b) {
      return std::tie(a.v, a.u, a.layer) > std::tie(b.v, b.u, b.layer);
    });
  }
  FirstMatch match;
  for (const SamplePoint& point : points) {
    const Ray ray = trace(detector_, pixel, point, rounding_);
    for (std::uint32_t step = 0; step < beam_.source_count; ++step) {
      const bb_source& source = beam_.sources[backwards ? beam_.source_count - 1 - step : step];
      match.consider(backwards ? is_live(ray, source) : is_within_dmin(ray, source),
                     polarisation(beam_, source, ray, rounding_));
      if (match.settled()) return match.result();
    }
  }
  return match.result();
}

Estimate Simulation::operator()(std::uint64_t element) const {
  if (is_masked(detector_, element)) return {};
  const Pixel pixel = locate(detector_, element);

  const Estimate pixel_omega = trace(detector_, pixel, {}, rounding_).solid_angle;
  const Estimate pixel_absorbed =
      trace(detector_, pixel, {.layer = detector_.layer_count - 1}, rounding_).absorbed;
  const bool one_polarisation = problem_.polarisation_sampling != BB_EVERY_SAMPLE;
  const Estimate pixel_polar =
      one_polarisation ? pixel_polarisation(pixel, problem_.polarisation_sampling) : Estimate{};

  const auto orientations = static_cast<double>(cells_.size());
  const double terms = static_cast<double>(points_.size()) * beam_.source_count * orientations;
  // Rounding is in proportion to the terms that a port really adds, so skipped ones allow no
  // negative pixel.
  const Estimate rounded = Estimate::within(1, rounding_.sum_error(terms));
  Estimate sum;
  for (const SamplePoint& point : points_) {
    const Ray ray = trace(detector_, pixel, point, rounding_);
    const Estimate omega =
        problem_.solid_angle_sampling == BB_EVERY_SAMPLE ? ray.solid_angle : pixel_omega;
    const Estimate absorbed =
        problem_.absorption_sampling == BB_EVERY_SAMPLE ? ray.absorbed : pixel_absorbed;
    for (const bb_source& source : sources(beam_)) {
      const Estimate polar =
          one_polarisation ? pixel_polar : polarisation(beam_, source, ray, rounding_);
      sum += source.weight * omega * absorbed * polar * scattering(ray, source) * rounded;
    }
  }
  if (problem_.water_per_pixel != 0) {
    sum += problem_.water_per_pixel * pixel_omega * pixel_absorbed *
           pixel_polarisation(pixel, BB_FIRST_SAMPLE) * rounded;
  }

  const double subpixels = static_cast<double>(detector_.oversample) * detector_.oversample;
  const double scale = problem_.scale * BB_ELECTRON_RADIUS_SQUARED_M2 * beam_.fluence_per_m2 /
                       (subpixels * orientations);
  return scale * sum;
}

}  // namespace braggbench::reference
