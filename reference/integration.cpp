#include "reference/integration.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "reference/signal_masks.hpp"
#include "reference/summation.hpp"

namespace braggbench::reference {
namespace {

constexpr int kBackgroundReach = 24;   // rows and columns from the centre pixel
constexpr int kSquaredClearance = 11;  // pixels^2, at least, from the background to any mask

// By squared length, then row, then column.
std::vector<GridPoint> offsets_within(int reach) {
  std::vector<GridPoint> offsets;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) offsets.push_back({y, x});
  }
  std::stable_sort(offsets.begin(), offsets.end(), [](GridPoint a, GridPoint b) {
    return a.squared_length() < b.squared_length();
  });
  return offsets;
}

double checksum_of(const SignalMask& mask) {
  std::uint32_t sum = 0;
  for (const GridPoint pixel : mask.pixels) {
    const std::uint32_t key = 40503U * pixel.x + 69069U * pixel.y + 1;
    sum += key * key * key;
  }
  return sum * 0x1p-32;
}

// Of the reasons to discard a reflection, the lowest; BB_SUMMED if neither is one.
int first_reason(int status, int other) {
  if (status == BB_SUMMED) return other;
  return other == BB_SUMMED ? status : std::min(status, other);
}

// By the number of the prediction.
using Masks = std::map<std::uint32_t, SignalMask>;

struct Measurement {
  int status = BB_SUMMED;
  FrameSum sum;
};

// One frame with the masks of all lattices on it.
class MaskedFrame {
 public:
  MaskedFrame(const bb_integration& problem, std::uint32_t frame, const Masks& masks)
      : problem_(problem),
        pixels_(read_frame(*problem.spot_finding->frames, frame)),
        claims_(pixels_.size()),
        is_near_signal_(pixels_.size()) {
    std::vector<GridPoint> too_near = offsets_within(3);
    std::erase_if(too_near, [](GridPoint p) { return p.squared_length() >= kSquaredClearance; });
    for (const auto& [number, mask] : masks) {
      const FramePanel panel = panel_for(number);
      for (const GridPoint pixel : mask.pixels) {
        if (panel.contains(pixel)) ++claims_[panel.element(pixel)];
        for (const GridPoint step : too_near) {
          if (panel.contains(pixel + step)) is_near_signal_[panel.element(pixel + step)] = true;
        }
      }
    }
  }

  [[nodiscard]] FramePanel panel_for(std::uint32_t number) const {
    return panel_of(*problem_.spot_finding->frames, problem_.predictions[number].panel);
  }

  [[nodiscard]] Measurement measure(std::uint32_t number, const SignalMask& mask,
                                    const Rounding& rounding) const {
    const FramePanel panel = panel_for(number);
    int status = BB_SUMMED;
    for (const GridPoint pixel : mask.pixels) status = first_reason(status, flaw_of(panel, pixel));
    if (status != BB_SUMMED) return {status, {}};

    Samples signal;
    for (const GridPoint pixel : mask.pixels)
      signal.push_back({pixel - mask.centre, pixels_[panel.element(pixel)]});
    const std::size_t wanted = 2 * std::max(signal.size(), kLeastBackground);
    const Samples background = nearest_background(panel, mask.centre, wanted);
    if (background.size() < wanted) return {BB_NO_BACKGROUND, {}};
    FrameSum sum = sum_reflection(signal, background, problem_.spot_finding->gain, rounding);
    return {sum.sums ? BB_SUMMED : BB_NO_BACKGROUND, std::move(sum)};
  }

 private:
  [[nodiscard]] int flaw_of(const FramePanel& panel, GridPoint pixel) const {
    if (!panel.contains(pixel)) return BB_EDGE;
    const std::uint64_t element = panel.element(pixel);
    if (pixels_[element] < panel.least_trusted) return BB_GAP;
    if (pixels_[element] > panel.most_trusted) return BB_OVERLOAD;
    return claims_[element] > 1 ? BB_OVERLAP : BB_SUMMED;
  }

  [[nodiscard]] Samples nearest_background(const FramePanel& panel, GridPoint centre,
                                           std::size_t wanted) const {
    static const std::vector<GridPoint> offsets = offsets_within(kBackgroundReach);
    Samples samples;
    for (const GridPoint offset : offsets) {
      if (samples.size() == wanted) break;
      if (!panel.contains(centre + offset)) continue;
      const std::uint64_t element = panel.element(centre + offset);
      if (panel.trusts(pixels_[element]) && !is_near_signal_[element])
        samples.push_back({offset, pixels_[element]});
    }
    return samples;
  }

  const bb_integration& problem_;
  FramePixels pixels_;
  std::vector<std::uint32_t> claims_;  // how many masks hold each pixel
  std::vector<bool> is_near_signal_;
};

// A row of the table while its frames are added up.
struct Reflection {
  int status = BB_OUTSIDE;
  Eigen::Vector2d position = Eigen::Vector2d::Zero();
  double signal_pixels = 0;
  double checksum = 0;
  Summation sums;
  bool is_doubtful = false;

  void start(const SignalMask& mask) {
    *this = {
        BB_SUMMED, mask.position, static_cast<double>(mask.pixels.size()), checksum_of(mask), {}};
  }

  void add(const Measurement& frame) {
    status = first_reason(status, frame.status);
    is_doubtful = is_doubtful || frame.sum.is_doubtful;
    if (status != BB_SUMMED) {
      sums = {};
      return;
    }
    sums.intensity += frame.sum.sums->intensity;
    sums.variance += frame.sum.sums->variance;
    sums.background += frame.sum.sums->background;
    sums.background_pixels += frame.sum.sums->background_pixels;
  }

  void append_to(std::vector<Estimate>& table, const Rounding& rounding) const {
    // Offsets are differences of coordinates on any panel, so no error scales with this position.
    constexpr double kLargestCoordinate = 1 << 14;
    const double error = signal_pixels > 0 ? 8 * rounding.index_epsilon *
                                                 std::max(kLargestCoordinate, position.norm())
                                           : 0;
    constexpr double kAny = std::numeric_limits<float>::max();
    for (const Estimate& member :
         {Estimate::exact(status), Estimate::within(position.x(), error),
          Estimate::within(position.y(), error), Estimate::exact(signal_pixels),
          Estimate::exact(checksum), sums.intensity, sums.variance, sums.background,
          sums.background_pixels}) {
      table.push_back(is_doubtful ? member.widened(kAny) : member);
    }
  }
};

// Another mask would change what overlaps it and which pixels are background for its neighbours.
void spread_doubt(const bb_integration& problem, const Masks& masks,
                  std::vector<Reflection>& reflections) {
  for (const auto& [number, mask] : masks) {
    if (!mask.is_doubtful) continue;
    int reach = 0;
    for (const GridPoint pixel : mask.pixels) {
      const GridPoint step = pixel - mask.centre;
      reach = std::max({reach, std::abs(step.x), std::abs(step.y)});
    }
    for (const auto& [other, other_mask] : masks) {
      const GridPoint apart = other_mask.centre - mask.centre;
      if (problem.predictions[other].panel == problem.predictions[number].panel &&
          std::max(std::abs(apart.x), std::abs(apart.y)) <= reach + 8 + kBackgroundReach) {
        reflections[other].is_doubtful = true;
      }
    }
  }
}

}  // namespace

std::vector<Estimate> integrate(const bb_integration& problem, const FoundSpots& found,
                                const Rounding& rounding) {
  const MaskLearner learn(problem, found);
  std::vector<Reflection> reflections(problem.prediction_count);
  Masks masks;
  std::uint32_t next = 0;
  for (std::uint32_t frame = 0; frame < problem.spot_finding->frames->frame_count; ++frame) {
    std::erase_if(masks, [&](const auto& entry) {
      return problem.predictions[entry.first].end_frame == frame;
    });
    for (; next < reflections.size() && problem.predictions[next].first_frame == frame; ++next) {
      if (problem.predictions[next].end_frame == frame) continue;
      reflections[next].status = BB_NO_REFERENCE;
      if (std::optional<SignalMask> mask = learn(problem.predictions[next]))
        reflections[next].start(masks[next] = std::move(*mask));
    }
    const MaskedFrame masked(problem, frame, masks);
    for (const auto& [number, mask] : masks)
      reflections[number].add(masked.measure(number, mask, rounding));
    spread_doubt(problem, masks, reflections);
  }
  std::vector<Estimate> table;
  for (const Reflection& reflection : reflections) reflection.append_to(table, rounding);
  return table;
}

std::vector<PixelUse> pixel_uses(const bb_integration& problem, const FoundSpots& found,
                                 std::uint32_t frame) {
  const MaskLearner learn(problem, found);
  Masks masks;
  for (std::uint32_t number = 0; number < problem.prediction_count; ++number) {
    const bb_prediction& prediction = problem.predictions[number];
    if (frame < prediction.first_frame || frame >= prediction.end_frame) continue;
    if (std::optional<SignalMask> mask = learn(prediction)) masks[number] = std::move(*mask);
  }
  const MaskedFrame masked(problem, frame, masks);
  std::vector<PixelUse> uses(problem.spot_finding->frames->pixel_count);
  for (const auto& [number, mask] : masks) {
    const FramePanel panel = masked.panel_for(number);
    for (const GridPoint pixel : mask.pixels) {
      if (panel.contains(pixel)) uses[panel.element(pixel)] = PixelUse::signal;
    }
    for (const Sample& sample : masked.measure(number, mask, kFp64).sum.background)
      uses[panel.element(mask.centre + sample.offset)] = PixelUse::background;
  }
  return uses;
}

}  // namespace braggbench::reference
