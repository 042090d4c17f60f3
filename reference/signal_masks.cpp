#include "reference/signal_masks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <span>

namespace braggbench::reference {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

constexpr double kMatchDistance = 3;  // pixels, with a frame counting as one
constexpr std::size_t kNeighbours = 10;
constexpr int kFootprintReach = 26;  // rows and columns from the centre pixel
constexpr int kGrowthSteps = 2;
// In pixels or mm. Positions under 2^16 are rounded by less than 1e-11.
constexpr double kTie = 1e-9;

template <class Items, class PlaceOf>
PointTree tree_of(const Items& items, PlaceOf place_of) {
  std::vector<Vector3d> places(items.size());
  std::transform(items.begin(), items.end(), places.begin(), place_of);
  return PointTree(std::move(places));
}

class PredictionMatcher {
 public:
  explicit PredictionMatcher(const bb_integration& problem)
      : is_sweep_(problem.spot_finding->frames->is_sweep != 0),
        predictions_(problem.predictions, problem.prediction_count),
        tree_(tree_of(predictions_, [](const auto& p) { return Vector3d(p.x, p.y, p.z); })) {}

  // The nearest on the spot's panel, if it is close enough; of equally near ones, the first.
  [[nodiscard]] const bb_prediction* match(const bb_spot& spot) const {
    const Vector3d centroid(spot.x, spot.y, spot.z);
    const bb_prediction* nearest = nullptr;
    double least = kMatchDistance * kMatchDistance;
    for (const auto& near : tree_.nearest(centroid, predictions_.size(), kMatchDistance + kTie)) {
      const bb_prediction* p = &predictions_[near.number];
      if (!is_sweep_ && std::abs(spot.z - p->z) >= 0.5) continue;  // another still
      const double squared = (centroid - Vector3d(p->x, p->y, p->z)).squaredNorm();
      if (p->panel != spot.panel || squared > least) continue;
      if (nearest == nullptr || squared < least || p < nearest) nearest = p;
      least = squared;
    }
    return nearest;
  }

 private:
  bool is_sweep_;
  std::span<const bb_prediction> predictions_;
  PointTree tree_;
};

GridPoint pixel_holding(const Vector2d& point, bool& is_doubtful) {
  is_doubtful = is_doubtful || ((point.array() - point.array().round()).abs() < kTie).any();
  return {static_cast<int>(std::floor(point.y())), static_cast<int>(std::floor(point.x()))};
}

std::set<GridPoint> grown(const std::set<GridPoint>& pixels) {
  std::set<GridPoint> result = pixels;
  for (const GridPoint pixel : pixels) {
    for (const GridPoint step : kFaceSteps) result.insert(pixel + step);
  }
  return result;
}

}  // namespace

MaskLearner::MaskLearner(const bb_integration& problem, const FoundSpots& found)
    : frames_(*problem.spot_finding->frames), references_(problem.lattice_count) {
  std::vector<std::vector<GridPoint>> footprints(found.spots.size());
  for (const bb_strong_pixel& pixel : found.pixels) {
    if (pixel.spot != BB_NO_SPOT)
      footprints.at(pixel.spot).push_back(locate(frames_, pixel.element).point);
  }
  std::vector<std::size_t> by_panel(found.spots.size());
  std::iota(by_panel.begin(), by_panel.end(), 0);
  std::stable_sort(by_panel.begin(), by_panel.end(),
                   [&](auto a, auto b) { return found.spots[a].panel < found.spots[b].panel; });

  const PredictionMatcher predictions(problem);
  for (const std::size_t number : by_panel) {
    const bb_spot& spot = found.spots[number];
    const bb_prediction* prediction = predictions.match(spot);
    if (prediction == nullptr) continue;
    const FramePanel panel = panel_of(frames_, prediction->panel);
    const Vector2d centroid(spot.x, spot.y);
    ReferenceSpot reference{panel.place_mm(centroid),
                            panel.step_mm(centroid - Vector2d(prediction->x, prediction->y)),
                            {}};
    for (const GridPoint pixel : footprints[number])
      reference.pixels_mm.push_back(panel.step_mm(pixel.centre() - centroid));
    references_.at(prediction->lattice).push_back(std::move(reference));
  }
  for (const auto& spots : references_)
    trees_.push_back(tree_of(spots, [](const ReferenceSpot& spot) { return spot.place_mm; }));
}

std::optional<SignalMask> MaskLearner::operator()(const bb_prediction& prediction) const {
  const std::vector<ReferenceSpot>& references = references_.at(prediction.lattice);
  if (references.empty()) return std::nullopt;
  const FramePanel panel = panel_of(frames_, prediction.panel);
  const Vector2d predicted(prediction.x, prediction.y);
  const Vector3d place_mm = panel.place_mm(predicted);
  SignalMask mask;

  auto nearest = trees_[prediction.lattice].nearest(place_mm, kNeighbours + 1,
                                                    std::numeric_limits<double>::infinity());
  if (nearest.size() > kNeighbours) {
    const auto [last_mm, last] = nearest[kNeighbours - 1];
    const auto [next_mm, next] = nearest[kNeighbours];
    // Spots at one and the same place tie in any arithmetic, and then the order decides.
    mask.is_doubtful =
        next_mm - last_mm < kTie && references[next].place_mm != references[last].place_mm;
    nearest.resize(kNeighbours);
  }

  Vector3d offsets_mm = Vector3d::Zero();
  for (const auto& neighbour : nearest) offsets_mm += references[neighbour.number].offset_mm;
  mask.position = predicted + panel.in_pixels(offsets_mm / nearest.size());
  mask.centre = pixel_holding(mask.position, mask.is_doubtful);

  std::set<GridPoint> pixels;
  for (const auto& neighbour : nearest) {
    for (const Vector3d& pixel_mm : references[neighbour.number].pixels_mm) {
      const GridPoint pixel =
          pixel_holding(mask.position + panel.in_pixels(pixel_mm), mask.is_doubtful);
      const GridPoint reach = pixel - mask.centre;
      if (std::max(std::abs(reach.x), std::abs(reach.y)) <= kFootprintReach) pixels.insert(pixel);
    }
  }
  for (int step = 0; step < kGrowthSteps; ++step) pixels = grown(pixels);
  mask.pixels.assign(pixels.begin(), pixels.end());
  return mask;
}

}  // namespace braggbench::reference
