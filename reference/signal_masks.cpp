#include "reference/signal_masks.hpp"

#include <cmath>
#include <optional>

#include <Eigen/LU>

namespace braggbench::reference {
namespace {

constexpr std::uint32_t kMostFramesLearned = 128;
constexpr double kSigmasToHold = 3;
constexpr double kShareOfSpacing = 0.72;
constexpr double kCoreShare = 0.75;  // of the ellipse's sigmas

}  // namespace

MaskLearner::MaskLearner(const bb_integration& problem)
    : problem_(problem), frames_(*problem.spot_finding->frames) {}

void MaskLearner::learn_from(std::uint32_t first_frame, std::uint32_t end_frame) {
  std::map<std::uint32_t, std::vector<std::uint32_t>> members;
  for (std::uint32_t number = 0; number < problem_.prediction_count; ++number) {
    const bb_prediction& p = problem_.predictions[number];
    if (p.first_frame < p.end_frame && p.first_frame >= first_frame && p.end_frame <= end_frame)
      members[p.lattice].push_back(number);
  }
  lattices_.clear();
  for (const auto& [lattice, numbers] : members) lattices_.try_emplace(lattice, problem_, numbers);
  const std::uint32_t stride = 1 + (end_frame - first_frame - 1) / kMostFramesLearned;
  for (std::uint32_t frame = first_frame; frame < end_frame; frame += stride) {
    const FramePixels pixels = read_frame(frames_, frame);
    for (const auto& [number, territory] : territories_on(problem_, frame)) {
      const bb_prediction& p = problem_.predictions[number];
      lattices_.at(p.lattice).add(
          number, {p, territory, panel_of(frames_, p.panel), pixels, problem_.spot_finding->gain});
    }
  }
}

SignalMask MaskLearner::operator()(std::uint32_t number) {
  const bb_prediction& prediction = problem_.predictions[number];
  const bool is_sweep = frames_.is_sweep != 0;
  if (!lattices_.contains(prediction.lattice)) {
    learn_from(is_sweep ? 0 : prediction.first_frame,
               is_sweep ? frames_.frame_count : prediction.end_frame);
  }
  Neighbourhoods& lattice = lattices_.at(prediction.lattice);
  auto [profile, orientation, windows, ties] = lattice.shape_of(number);
  SignalMask mask;
  mask.centre = centre_pixel(prediction);
  mask.is_doubtful = ties.any();
  if (!profile) return mask;

  // A still also shows lattice points that just miss being predicted. Where they are close they
  // merge with the spot in its stack, so there the mask stops short of them.
  const std::optional<double> spacing = lattice.spacing_at(number);
  const bool is_too_wide =
      !spacing && ties.less(kWindowReach, kSigmasToHold * profile->longest_sigma());
  mask.status = is_too_wide ? BB_TOO_WIDE : BB_SUMMED;

  const Eigen::Vector2d predicted(prediction.x, prediction.y);
  const Eigen::Matrix2d axes =
      stack_axes(panel_of(frames_, prediction.panel), prediction, orientation, ties);
  const Eigen::Matrix2d metric = (axes * profile->covariance * axes.transpose()).inverse();
  mask.position = predicted + axes * profile->centre;
  for (int y = -kWindowReach; y <= kWindowReach; ++y) {
    for (int x = -kWindowReach; x <= kWindowReach; ++x) {
      const GridPoint pixel = mask.centre + GridPoint{y, x};
      const Eigen::Vector2d offset = pixel.centre() - mask.position;
      const double share = std::sqrt(offset.dot(metric * offset)) / profile->sigmas;
      if (!ties.less(share, 1)) continue;
      if (ties.less(kCoreShare, share)) mask.tails.insert(pixel);
      if (spacing && ties.less(kShareOfSpacing * *spacing, (pixel.centre() - predicted).norm())) {
        mask.cut_off.insert(pixel);
      } else {
        mask.pixels.push_back(pixel);
      }
    }
  }
  mask.is_doubtful = ties.any();
  return mask;
}

}  // namespace braggbench::reference
