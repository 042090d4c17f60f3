#include "reference/stacks.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <Eigen/Geometry>

namespace braggbench::reference {
namespace {

// Axes and positions are held in these steps of a pixel, so that every port samples alike.
constexpr double kStepsInPixel = 1024;
constexpr int kLevelStride = 4;
constexpr int kLevelReach = 24;
constexpr std::size_t kLeastLevelPixels = 4;
constexpr double kLevelCutSigmas = 3.1;
constexpr int kCoreReach = 3;
constexpr double kLeastScaleSigmas = 16;

std::optional<double> own_pixel(const Window& window, GridPoint offset) {
  const GridPoint pixel = centre_pixel(window.prediction) + offset;
  if (!window.panel.contains(pixel) || !window.territory.holds(offset)) return std::nullopt;
  const std::int32_t value = window.pixels[window.panel.element(pixel)];
  return window.panel.trusts(value) ? std::optional<double>(value) : std::nullopt;
}

std::vector<double> own_pixels(const Window& window, int reach, int stride, bool with_centre) {
  std::vector<double> values;
  for (int y = -reach; y <= reach; y += stride) {
    for (int x = -reach; x <= reach; x += stride) {
      const std::optional<double> value = own_pixel(window, {y, x});
      if (value && (with_centre || x != 0 || y != 0)) values.push_back(*value);
    }
  }
  return values;
}

struct Level {
  double mean;
  double sigma;

  explicit Level(const std::vector<double>& values) {
    const Eigen::Map<const Eigen::ArrayXd> all(values.data(), std::ssize(values));
    mean = all.mean();
    sigma = std::sqrt((all - mean).square().mean());
  }
};

}  // namespace

Eigen::Matrix2d stack_axes(const FramePanel& panel, const bb_prediction& prediction,
                           Orientation orientation, Ties& ties) {
  using Eigen::Vector3d;
  const Vector3d fast_mm(panel.fast_step_mm);
  const Vector3d slow_mm(panel.slow_step_mm);
  const Vector3d ray = panel.place_mm({prediction.x, prediction.y}).normalized();
  // The stack's y follows the first of these that has a part in the panel.
  Eigen::Vector2d down(0, 1);
  for (const Vector3d& wanted :
       {orientation == Orientation::turned ? Vector3d::UnitZ().cross(ray) : Vector3d::Zero().eval(),
        Vector3d::UnitY().eval()}) {
    const Eigen::Vector2d part(wanted.dot(fast_mm.normalized()), wanted.dot(slow_mm.normalized()));
    if (ties.less(part.squaredNorm(), 1.1e-6)) continue;
    down = part.normalized();
    break;
  }
  // Its x lies so that the stack is seen from the sample. A bin has the area of a pixel.
  const double side = fast_mm.cross(slow_mm).dot(ray) > 0 ? -1 : 1;
  const double stretch = std::sqrt(slow_mm.norm() / fast_mm.norm());
  Eigen::Matrix2d axes;
  axes << side * down.y() * stretch, down.x() * stretch, -side * down.x() / stretch,
      down.y() / stretch;
  for (double& entry : axes.reshaped())
    entry = ties.floor(entry * kStepsInPixel + 0.5) / kStepsInPixel;
  return axes;
}

bool Stack::add(const Window& window, Orientation orientation) {
  std::vector<double> around = own_pixels(window, kLevelReach, kLevelStride, false);
  if (around.size() < kLeastLevelPixels) return false;
  const std::vector<double> core = own_pixels(window, kCoreReach, 1, true);
  if (core.empty()) return false;
  Level level(around);
  for (int round = 0; round < 2; ++round) {
    const double cut = level.mean + kLevelCutSigmas * level.sigma + window.gain;
    std::erase_if(around, [&](double value) { return ties.less(cut, value); });
    level = Level(around);
  }
  // So scaled and clipped, neither a bright spot nor a stray one outweighs the others.
  const double scale = std::max(*std::max_element(core.begin(), core.end()) - level.mean,
                                kLeastScaleSigmas * std::max(level.sigma, window.gain));
  windows += 1;
  variance += std::pow(std::max(level.sigma, window.gain / 8) / scale, 2);
  peak_photons += scale / window.gain;

  const Eigen::Matrix2d axes = stack_axes(window.panel, window.prediction, orientation, ties);
  const Eigen::Array2d place(window.prediction.x, window.prediction.y);
  const Eigen::Vector2d within = (place * kStepsInPixel).floor() / kStepsInPixel - place.floor();
  for (int x = -kWindowReach; x <= kWindowReach; ++x) {
    for (int y = -kWindowReach; y <= kWindowReach; ++y) {
      if (x * x + y * y > kWindowReach * kWindowReach) continue;
      const Eigen::Array2i offset =
          (within + axes * Eigen::Vector2d(x, y)).array().floor().cast<int>();
      const std::optional<double> value = own_pixel(window, {offset.y(), offset.x()});
      if (!value) continue;
      sums(y + kWindowReach, x + kWindowReach) +=
          std::clamp((*value - level.mean) / scale, -1.0, 1.0);
      counts(y + kWindowReach, x + kWindowReach) += 1;
    }
  }
  return true;
}

Stack& Stack::operator+=(const Stack& other) {
  sums += other.sums;
  counts += other.counts;
  windows += other.windows;
  variance += other.variance;
  peak_photons += other.peak_photons;
  ties.note(other.ties.any());
  return *this;
}

}  // namespace braggbench::reference
