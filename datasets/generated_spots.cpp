// Where the panels and spots of generated frames lie.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "datasets/generated_frames.hpp"
#include "support/geometry.hpp"
#include "support/limits.hpp"
#include "support/seeded.hpp"

namespace braggbench {
namespace {

using Eigen::Matrix2d;
using Eigen::Vector2d;
using Use = FrameRecipe::Use;

constexpr double kPixel_mm = 0.172;
constexpr double kDistance_mm = 200;
constexpr double kBetweenPanels = 5;  // pixels
constexpr double kPastPanel = 1;      // how far off its panel a prediction may be, in pixels
constexpr double kJitter = 0.1;       // of the spacing, either way

PixelCounts size_of(const DetectorRecipe& detector, std::uint32_t panel) {
  return detector.sizes[panel % detector.sizes.size()];
}

double spacing_of(const FrameRecipe& recipe, std::uint32_t lattice) {
  const LatticeRecipe& lattices = recipe.lattices;
  return lattice == 0 ? lattices.first_spacing.value_or(lattices.spacing) : lattices.spacing;
}

// The places of one lattice's spots on one panel.
class Net {
 public:
  Net(const FrameRecipe& recipe, const FrameLayout& layout, double radius, std::uint32_t lattice,
      std::uint32_t panel)
      : recipe_(recipe),
        panel_(layout.panels[panel]),
        radius_(radius),
        lattice_(lattice),
        panel_number_(panel),
        corner_(on_plane(panel_, 0, 0).data()) {
    const auto uniform = [&](std::uint32_t stream) {
      return seeded_uniform(recipe.seed_for(Use::nets), lattice, stream);
    };
    basis_ = spacing_of(recipe, lattice) *
             Eigen::Rotation2Dd(2 * std::numbers::pi * uniform(0)).toRotationMatrix();
    offset_ = {uniform(1), uniform(2)};
    Matrix2d steps;
    steps << Vector2d(panel_.fast_step_mm), Vector2d(panel_.slow_step_mm);
    to_pixels_ = (steps / kPixel_mm).inverse();
  }

  // In nodes, from the one at the panel's middle.
  static double reach(const FrameRecipe& recipe, const bb_frame_panel& panel,
                      std::uint32_t lattice) {
    const double diagonal =
        std::hypot(panel.fast_count, panel.slow_count * recipe.detector.pixel_aspect);
    return std::ceil((diagonal / 2 + 20) / spacing_of(recipe, lattice)) + 1;
  }

  // A sweep's predictions go on this far past its ends, so that the last have no frame.
  static double margin_frames(const FrameRecipe& recipe) {
    return 6 * recipe.lattices.rocking_sigma_frames + 2;
  }

  // How often a node comes back in a sweep, at most.
  static double passes(const FrameRecipe& recipe) {
    if (!recipe.is_sweep) return 1;
    return std::ceil((recipe.frame_count + 2 * margin_frames(recipe)) /
                     recipe.lattices.period_frames);
  }

  void add_spots(std::vector<GeneratedSpot>& spots) const {
    const Vector2d middle(
        on_plane(panel_, panel_.fast_count / 2.0, panel_.slow_count / 2.0).data());
    const Eigen::Vector2i centre =
        (basis_.inverse() * middle - offset_).array().round().cast<int>();
    const auto nodes = static_cast<int>(reach(recipe_, panel_, lattice_));
    const auto pass_count = static_cast<std::uint32_t>(passes(recipe_));
    for (int j = centre.y() - nodes; j <= centre.y() + nodes; ++j) {
      for (int i = centre.x() - nodes; i <= centre.x() + nodes; ++i) {
        for (std::uint32_t pass = 0; pass < pass_count; ++pass) add_spot({i, j, pass}, spots);
      }
    }
  }

 private:
  struct Node {
    int i, j;
    std::uint32_t pass;
  };
  enum Draw : std::uint32_t { kX, kY, kPhase, kWidth, kWilson, kErrorX, kErrorY, kErrorZ, kDraws };

  [[nodiscard]] double uniform(const Node& node, Draw draw) const {
    return seeded_uniform(recipe_.seed_for(Use::spots),
                          {static_cast<std::uint32_t>(node.i), static_cast<std::uint32_t>(node.j),
                           lattice_, node.pass * kDraws + draw});
  }

  // Uniform, with a standard deviation of `scatter`.
  [[nodiscard]] double error(const Node& node, Draw draw) const {
    return recipe_.lattices.scatter * std::sqrt(12.0) * (uniform(node, draw) - 0.5);
  }

  [[nodiscard]] double photons_at(const Node& node, const Vector2d& place) const {
    const LatticeRecipe& lattices = recipe_.lattices;
    if (lattice_ % lattices.count >= lattices.count - lattices.blank_count) return 0;
    const double mean =
        lattices.photons * std::exp(-lattices.falloff * place.squaredNorm() / (radius_ * radius_));
    return -mean * std::log1p(-uniform(node, kWilson));
  }

  // The columns are the spot's two sigmas, as vectors.
  [[nodiscard]] Matrix2d axes_at(const Vector2d& place) const {
    const LatticeRecipe& lattices = recipe_.lattices;
    Matrix2d upright = (1 + (lattices.widening - 1) * place.norm() / radius_) *
                       Vector2d(lattices.sigma.data()).asDiagonal();
    if (!lattices.is_radial) return upright;
    return Eigen::Rotation2Dd(std::atan2(place.y(), place.x())) * upright;
  }

  void place_on_still(GeneratedSpot& spot) const {
    const std::uint32_t frame = lattice_ / recipe_.lattices.count;
    spot.z = {frame + 0.5, 0.01};
    spot.prediction.z = spot.z.centre;
    spot.prediction.first_frame = frame;
    spot.prediction.end_frame = frame + 1;
  }

  // Widths differ by up to a factor of 2, as they do with the distance from the spindle.
  void place_in_sweep(const Node& node, GeneratedSpot& spot) const {
    const LatticeRecipe& lattices = recipe_.lattices;
    const double phase = uniform({node.i, node.j, 0}, kPhase);
    spot.z = {(node.pass + phase) * lattices.period_frames - margin_frames(recipe_),
              lattices.rocking_sigma_frames * (1 + uniform(node, kWidth))};
    const auto clipped = [&](double frame) {
      return static_cast<std::uint32_t>(std::clamp<double>(frame, 0, recipe_.frame_count));
    };
    bb_prediction& prediction = spot.prediction;
    prediction.z = spot.z.centre + error(node, kErrorZ);
    prediction.first_frame = clipped(std::floor(prediction.z - 3 * spot.z.sigma));
    prediction.end_frame = clipped(std::ceil(prediction.z + 3 * spot.z.sigma));
  }

  void add_spot(const Node& node, std::vector<GeneratedSpot>& spots) const {
    const LatticeRecipe& lattices = recipe_.lattices;
    const Vector2d jitter(2 * uniform(node, kX) - 1, 2 * uniform(node, kY) - 1);
    const Vector2d place = basis_ * (Vector2d(node.i, node.j) + offset_ + kJitter * jitter);
    const Vector2d miss =
        Vector2d(lattices.shift.data()) + Vector2d(error(node, kErrorX), error(node, kErrorY));
    const Vector2d predicted = to_pixels_ * (place + miss - corner_);
    if (predicted.minCoeff() < -kPastPanel || predicted.x() >= panel_.fast_count + kPastPanel ||
        predicted.y() >= panel_.slow_count + kPastPanel) {
      return;
    }
    const Vector2d centre = to_pixels_ * (place - corner_);
    const Matrix2d axes = to_pixels_ * axes_at(place);
    const Vector2d sigma = axes.rowwise().norm();
    GeneratedSpot spot{{predicted.x(), predicted.y(), 0, panel_number_, lattice_, 0, 0},
                       {centre.x(), sigma.x()},
                       {centre.y(), sigma.y()},
                       {},
                       photons_at(node, place)};
    if (lattices.is_radial) spot.correlation = axes.row(0).dot(axes.row(1)) / sigma.prod();
    if (recipe_.is_sweep) {
      place_in_sweep(node, spot);
      if (spot.z.centre > recipe_.frame_count + margin_frames(recipe_)) return;
    } else {
      place_on_still(spot);
    }
    spots.push_back(spot);
  }

  const FrameRecipe& recipe_;
  const bb_frame_panel& panel_;
  double radius_;
  std::uint32_t lattice_;
  std::uint32_t panel_number_;
  Vector2d corner_;
  Matrix2d basis_;
  Vector2d offset_;  // in nodes
  Matrix2d to_pixels_;
};

}  // namespace

FrameLayout generate_layout(const FrameRecipe& recipe) {
  const DetectorRecipe& detector = recipe.detector;
  double pitch = 0;
  for (const PixelCounts& size : detector.sizes) {
    pitch = std::max({pitch, 1.0 * size[0], detector.pixel_aspect * size[1]});
  }
  pitch = pitch * (1 + detector.misalignment_rad) + kBetweenPanels;
  const auto columns = static_cast<std::uint32_t>(std::ceil(std::sqrt(detector.panel_count)));
  const std::uint32_t rows = (detector.panel_count + columns - 1) / columns;

  FrameLayout layout{{}, recipe.frame_count, recipe.is_sweep};
  Matrix3d quarter_turn;
  quarter_turn << 0, -1, 0, 1, 0, 0, 0, 0, 1;
  Matrix3d turn = Matrix3d::Identity();
  for (std::uint32_t n = 0; n < detector.panel_count; ++n, turn *= quarter_turn) {
    const auto angle_rad = [&](std::uint32_t axis) {
      return detector.misalignment_rad *
             (2 * seeded_uniform(recipe.seed_for(Use::panels), n, axis) - 1);
    };
    const Matrix3d axes = turn_xyz({angle_rad(0), angle_rad(1), angle_rad(2)}) * turn;
    const Vector3d fast_mm = kPixel_mm * axes.col(0);
    const Vector3d slow_mm = kPixel_mm * detector.pixel_aspect * axes.col(1);
    const std::uint32_t row = n / columns;
    const Vector3d middle_mm(kPixel_mm * pitch * (n % columns - (columns - 1) / 2.0),
                             kPixel_mm * pitch * (row - (rows - 1) / 2.0), -kDistance_mm);
    const PixelCounts size = size_of(detector, n);
    bb_frame_panel panel{};
    store(middle_mm - (size[0] * fast_mm + size[1] * slow_mm) / 2, panel.origin_mm);
    store(fast_mm, panel.fast_step_mm);
    store(slow_mm, panel.slow_step_mm);
    panel.first_pixel = n == 0 ? 0 : layout.pixel_count();
    panel.fast_count = size[0];
    panel.slow_count = size[1];
    panel.least_trusted = detector.least_trusted;
    panel.most_trusted = detector.most_trusted;
    layout.panels.push_back(panel);
  }
  limits::require(static_cast<double>(layout.pixel_count()) * recipe.frame_count, limits::kPixels,
                  "pixels in all frames");
  return layout;
}

PlanePoint on_plane(const bb_frame_panel& panel, double x, double y) {
  const auto along = [&](int axis) {
    return (panel.origin_mm[axis] + x * panel.fast_step_mm[axis] + y * panel.slow_step_mm[axis]) /
           kPixel_mm;
  };
  return {along(0), along(1)};
}

double detector_radius(const FrameLayout& layout) {
  double radius = 0;
  for (const bb_frame_panel& panel : layout.panels) {
    for (const std::uint32_t x : {0U, panel.fast_count}) {
      for (const std::uint32_t y : {0U, panel.slow_count}) {
        radius = std::max(radius, Vector2d(on_plane(panel, x, y).data()).norm());
      }
    }
  }
  return radius;
}

double Profile::share_between(double from, double to) const {
  const double scale = 1 / (std::numbers::sqrt2 * sigma);
  return (std::erf((to - centre) * scale) - std::erf((from - centre) * scale)) / 2;
}

Profile GeneratedSpot::x_in_row(std::uint32_t row) const {
  const double slope = correlation * x.sigma / y.sigma;
  return {x.centre + slope * (row + 0.5 - y.centre),
          x.sigma * std::sqrt(1 - correlation * correlation)};
}

std::vector<GeneratedSpot> generate_spots(const FrameRecipe& recipe, const FrameLayout& layout) {
  double nodes = 0;
  for (const bb_frame_panel& panel : layout.panels) {
    const auto nodes_of = [&](std::uint32_t lattice) {
      return std::pow(2 * Net::reach(recipe, panel, lattice) + 1, 2);
    };
    nodes += nodes_of(0) + (lattice_count(recipe) - 1.0) * nodes_of(1);
  }
  limits::require(nodes * Net::passes(recipe), limits::kNetNodes, "lattice points near the panels");

  const double radius = detector_radius(layout);
  std::vector<GeneratedSpot> spots;
  for (std::uint32_t lattice = 0; lattice < lattice_count(recipe); ++lattice) {
    for (std::uint32_t panel = 0; panel < layout.panels.size(); ++panel) {
      Net(recipe, layout, radius, lattice, panel).add_spots(spots);
    }
  }
  std::stable_sort(spots.begin(), spots.end(), [](const auto& one, const auto& other) {
    return one.prediction.first_frame < other.prediction.first_frame;
  });
  return spots;
}

}  // namespace braggbench
