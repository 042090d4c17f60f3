#include "experiment/dials/widths/rocking_profiles.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include <Eigen/Geometry>

#include "support/parallel.hpp"

namespace braggbench::expt {
namespace {

using PixelBox = Eigen::AlignedBox2i;  // with both ends

// Nearer to the axis, a spot wanders over the detector while it is lit.
constexpr double kLeastProfileZeta = 0.2;
constexpr double kMostSpotMissPx = 5;
constexpr int kBoxMarginPx = 2;
constexpr int kRingPx = 3;
constexpr std::size_t kLeastRingPixels = 12;
constexpr std::uint32_t kMostReaders = 8;  // each holds a frame

PixelBox grown_on(const bb_frame_panel& panel, const PixelBox& box, int pixels) {
  const PixelBox whole(Eigen::Vector2i::Zero(),
                       Eigen::Vector2i(panel.fast_count - 1, panel.slow_count - 1));
  return whole.intersection(PixelBox(box.min().array() - pixels, box.max().array() + pixels));
}

double median_of_values(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// Drops the pixels of other spots. The mean of the rest, unlike a median, holds for sparse counts.
void drop_bright_pixels(std::vector<double>& ring, double gain) {
  constexpr double kSigmasInMedianDeviation = 1.4826;
  const double median = median_of_values(ring);
  std::vector<double> deviations = ring;
  for (double& value : deviations) value = std::abs(value - median);
  const double sigma = std::max(kSigmasInMedianDeviation * median_of_values(deviations), gain);
  std::erase_if(ring, [&](double value) { return value > median + 5 * sigma; });
}

// The counts and their variance. Both are NaN if the box is overloaded or has no background.
std::pair<double, double> sum_above_ring(const bb_frame_panel& panel, const PixelBox& inner,
                                         std::span<const std::int32_t> frame, double gain) {
  const PixelBox outer = grown_on(panel, inner, kRingPx);
  double sum = 0;
  double pixels = 0;
  std::vector<double> ring;
  for (int y = outer.min().y(); y <= outer.max().y(); ++y) {
    for (int x = outer.min().x(); x <= outer.max().x(); ++x) {
      const std::int32_t value = frame[panel.first_pixel + std::size_t{panel.fast_count} * y + x];
      if (value < panel.least_trusted) continue;
      if (inner.contains(Eigen::Vector2i(x, y))) {
        if (value > panel.most_trusted) return {NAN, NAN};
        sum += value;
        ++pixels;
      } else if (value <= panel.most_trusted) {
        ring.push_back(value);
      }
    }
  }
  if (ring.size() < kLeastRingPixels) return {NAN, NAN};
  drop_bright_pixels(ring, gain);
  const Eigen::Map<const Eigen::ArrayXd> background(ring.data(), std::ssize(ring));
  const double scatter = (background - background.mean()).square().mean();
  const double counts = sum - pixels * background.mean();
  return {counts, gain * std::max(counts, gain) +
                      pixels * scatter * (1 + pixels / static_cast<double>(ring.size()))};
}

bool has_lower_index(const Prediction& a, const Prediction& b) { return a.index < b.index; }

}  // namespace

// Round the strong pixels of one reflection.
struct RockingProfiles::Box {
  const Prediction* prediction = nullptr;
  PixelBox pixels;
  FrameRange frames{UINT32_MAX, 0};
  double clear_frames = INFINITY;
};

RockingProfiles::RockingProfiles(const Experiment& sweep, std::uint32_t first_frame,
                                 const SpotSearch& search)
    : sweep_(sweep), first_frame_(first_frame), search_(search) {
  Experiment sharp = sweep;  // the width decides no position
  sharp.scan->sigma_m_rad = 1e-9;
  sharp.scan->sigma_m_by_frame_rad.clear();
  predictions_ = predict(sharp, {});
  std::sort(predictions_.begin(), predictions_.end(), has_lower_index);
}

std::vector<RockingProfile> RockingProfiles::on(FrameRange wedge) const {
  const std::vector<Box> boxes = boxes_on(wedge);
  std::vector<RockingProfile> profiles;
  for (const Box& box : boxes) {
    const std::vector<double> zeros(box.frames.end - box.frames.first);
    profiles.push_back({box.prediction->z, box.prediction->zeta, box.prediction->d_A,
                        box.frames.first, zeros, zeros, box.clear_frames});
  }
  if (boxes.empty()) return profiles;

  const std::uint32_t frame_count = wedge.end - wedge.first;
  std::vector<std::vector<std::int32_t>> frames(worker_count());
  const auto sum_frame = [&](std::uint64_t number, std::size_t worker) {
    const auto frame = static_cast<std::uint32_t>(wedge.first + number);
    frames[worker].resize(search_.layout.pixel_count());
    search_.read(first_frame_ + frame, frames[worker]);
    for (std::size_t n = 0; n < boxes.size(); ++n) {
      const Box& box = boxes[n];
      if (frame < box.frames.first || frame >= box.frames.end) continue;
      const std::uint32_t place = frame - box.frames.first;
      std::tie(profiles[n].counts[place], profiles[n].variances[place]) =
          sum_above_ring(search_.layout.panels[box.prediction->hit.panel], box.pixels,
                         frames[worker], search_.criteria.gain);
    }
  };
  in_parallel(frame_count, (frame_count + kMostReaders - 1) / kMostReaders, sum_frame);
  return profiles;
}

// The predictions on the wedge or within its length of it, in the order of their x.
std::vector<const Prediction*> RockingProfiles::near_by_column(FrameRange wedge) const {
  const double length = wedge.end - wedge.first;
  std::vector<const Prediction*> near;
  for (const Prediction& one : predictions_) {
    if (one.z > wedge.first - length && one.z < wedge.end + length) near.push_back(&one);
  }
  std::sort(near.begin(), near.end(), [](const Prediction* a, const Prediction* b) {
    return a->hit.point_px.x() < b->hit.point_px.x();
  });
  return near;
}

// The two share the frames between them as 4 of its own sigmas to 3 of the neighbour's.
double RockingProfiles::clear_frames(const Box& box, std::span<const Prediction* const> by_column) {
  constexpr double kReachPx = kRingPx;
  const Eigen::AlignedBox2d reach(box.pixels.min().cast<double>().array() - kReachPx,
                                  box.pixels.max().cast<double>().array() + 1 + kReachPx);
  const Prediction& own = *box.prediction;
  double frames = INFINITY;
  auto next = std::partition_point(by_column.begin(), by_column.end(), [&](const Prediction* one) {
    return one->hit.point_px.x() < reach.min().x();
  });
  for (; next != by_column.end() && (*next)->hit.point_px.x() <= reach.max().x(); ++next) {
    const Prediction& other = **next;
    if (&other == &own || other.hit.panel != own.hit.panel || !reach.contains(other.hit.point_px))
      continue;
    frames =
        std::min(frames, std::abs(other.z - own.z) / (1 + 0.75 * std::abs(own.zeta / other.zeta)));
  }
  return frames;
}

// Of the crossings of the spot's nearest index that fall on it, the nearest in time.
const Prediction* RockingProfiles::prediction_of(const bb_spot& spot, double z) const {
  const auto panel = static_cast<std::uint32_t>(spot.panel);
  const Vector2d point_px(spot.x, spot.y);
  const Vector3d index = fractional_index(sweep_, panel, point_px, z);
  Prediction wanted;
  for (int axis = 0; axis < 3; ++axis) wanted.index.at(axis) = std::lround(index[axis]);
  const auto [first, end] =
      std::equal_range(predictions_.begin(), predictions_.end(), wanted, has_lower_index);
  const Prediction* nearest = nullptr;
  for (const Prediction& one : std::span(first, end)) {
    if (one.hit.panel != panel || (one.hit.point_px - point_px).norm() > kMostSpotMissPx) continue;
    if (nearest == nullptr || std::abs(one.z - z) < std::abs(nearest->z - z)) nearest = &one;
  }
  return nearest;
}

std::vector<RockingProfiles::Box> RockingProfiles::boxes_on(FrameRange wedge) const {
  const FoundSpots found = search_.spots_on({first_frame_ + wedge.first, first_frame_ + wedge.end});
  std::vector<const Prediction*> prediction_of_spot;
  prediction_of_spot.reserve(found.spots.size());
  for (const bb_spot& spot : found.spots)
    prediction_of_spot.push_back(prediction_of(spot, wedge.first + spot.z));

  std::map<const Prediction*, Box> by_prediction;
  for (const bb_strong_pixel& pixel : found.pixels) {
    if (pixel.spot == BB_NO_SPOT) continue;
    const Prediction* prediction = prediction_of_spot.at(pixel.spot);
    if (prediction == nullptr || prediction->z < wedge.first || prediction->z >= wedge.end ||
        std::abs(prediction->zeta) < kLeastProfileZeta) {
      continue;
    }
    const bb_frame_panel& panel = search_.layout.panels[prediction->hit.panel];
    const auto element = static_cast<std::uint32_t>(pixel.element - panel.first_pixel);
    const std::uint32_t frame = wedge.first + pixel.frame;
    const auto centre = static_cast<std::uint32_t>(prediction->z);
    Box& box = by_prediction[prediction];
    box.prediction = prediction;
    box.pixels.extend(Eigen::Vector2i(element % panel.fast_count, element / panel.fast_count));
    box.frames = {std::min({box.frames.first, frame, centre}),
                  std::max({box.frames.end, frame + 1, centre + 1})};
  }

  const std::vector<const Prediction*> by_column = near_by_column(wedge);
  std::vector<Box> boxes;
  for (auto& [prediction, box] : by_prediction) {
    const std::uint32_t tail = box.frames.end - box.frames.first + 1;
    box.frames = {std::max(box.frames.first, wedge.first + tail) - tail,
                  std::min(box.frames.end + tail, wedge.end)};
    const bb_frame_panel& panel = search_.layout.panels[prediction->hit.panel];
    box.pixels = grown_on(panel, box.pixels, kBoxMarginPx);
    if (clear_frames(box, by_column) < tail) {  // in a crowd, only its core is its own
      box.pixels = grown_on(panel, PixelBox(prediction->hit.point_px.cast<int>()), 1);
    }
    box.clear_frames = clear_frames(box, by_column);
    boxes.push_back(box);
  }
  return boxes;
}

}  // namespace braggbench::expt
