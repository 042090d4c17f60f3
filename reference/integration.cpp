#include "reference/integration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "reference/masked_frame.hpp"

namespace braggbench::reference {
namespace {

// In pixels. A fit sums thousands of rounded terms, in any order, up to 16 times over.
constexpr double kPositionError = 2e-9;

double checksum_of(const SignalMask& mask) {
  std::uint32_t sum = 0;
  for (const GridPoint pixel : mask.pixels) {
    const std::uint32_t key = 40503U * pixel.x + 69069U * pixel.y + 1;
    sum += key * key * key;
  }
  return sum * 0x1p-32;
}

Estimate at_least(double least, const Estimate& x) {
  return {std::max(x.value, least), std::max(x.low, least), std::max(x.high, least)};
}

// Over the frames of a reflection.
struct Totals {
  Estimate intensity;
  Estimate variance;
  Estimate background;
  Estimate background_pixels;
  Estimate seam;  // about as much as has crossed into the mask, or out of it
  double signal_pixels = 0;
  double frames = 0;
};

// A row of the table while its frames are added up.
struct Reflection {
  int status = BB_OUTSIDE;
  Eigen::Vector2d position = Eigen::Vector2d::Zero();
  double signal_pixels = 0;
  double checksum = 0;
  Totals sums;
  bool is_doubtful = false;

  void start(const SignalMask& mask) {
    *this = {
        mask.status, mask.position, static_cast<double>(mask.pixels.size()), checksum_of(mask), {}};
  }

  void add(const Measurement& frame) {
    status = first_reason(status, frame.status);
    is_doubtful = is_doubtful || frame.background.is_doubtful;
    if (!frame.background.plane) return;
    const BackgroundPlane& plane = *frame.background.plane;
    sums.intensity += plane.counts_above(frame.signal);
    sums.variance += plane.variance_under(frame.signal);
    sums.background += plane.sum_under(frame.signal);
    sums.background_pixels += Estimate::exact(static_cast<double>(frame.background.kept.size()));
    sums.seam += plane.counts_above(frame.seam);
    sums.signal_pixels += static_cast<double>(frame.signal.size());
    sums.frames += 1;
  }

  void finish(double gain, const Rounding& rounding) {
    if (status == BB_SUMMED) {
      const Estimate counted =
          at_least(gain * gain, sums.variance + gain * at_least(0, sums.intensity));
      const auto limit_for = [](double intensity, double variance) {
        return std::max(0.1 * std::abs(intensity), 2 * std::sqrt(variance));
      };
      const double limit = limit_for(sums.intensity.value, counted.value);
      const Condition overlaps =
          Condition::less(limit, sums.seam.value,
                          2 * (limit_for(sums.intensity.largest_modulus(), counted.high) - limit) +
                              rounding.term_error() * limit + sums.seam.high - sums.seam.low);
      is_doubtful = is_doubtful || overlaps.doubtful;
      if (overlaps.holds) status = BB_OVERLAP;
      const Estimate variance = counted + squared(sums.seam);
      sums.variance = variance.widened(rounding.term_error() * variance.value);
    }
    if (status == BB_SUMMED) {
      signal_pixels = sums.signal_pixels / sums.frames;
    } else {
      sums = {};
    }
  }

  void append_to(std::vector<Estimate>& table, const Rounding& rounding) const {
    const double error =
        status == BB_OUTSIDE || status == BB_NO_REFERENCE
            ? 0
            : kPositionError + 8 * rounding.index_epsilon * (position.norm() + kWindowReach);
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
  constexpr int kReach = kWindowReach + kClearanceReach + kBackgroundReach;
  for (const auto& [number, mask] : masks) {
    if (!mask.is_doubtful) continue;
    for (const auto& [other, other_mask] : masks) {
      const GridPoint apart = other_mask.centre - mask.centre;
      if (problem.predictions[other].panel == problem.predictions[number].panel &&
          std::max(std::abs(apart.x), std::abs(apart.y)) <= kReach) {
        reflections[other].is_doubtful = true;
      }
    }
  }
}

}  // namespace

std::vector<Estimate> integrate(const bb_integration& problem, const Rounding& rounding) {
  MaskLearner learn(problem);
  std::vector<Reflection> reflections(problem.prediction_count);
  Masks masks;
  std::uint32_t next = 0;
  for (std::uint32_t frame = 0; frame < problem.spot_finding->frames->frame_count; ++frame) {
    std::erase_if(masks, [&](const auto& entry) {
      return problem.predictions[entry.first].end_frame == frame;
    });
    for (; next < reflections.size() && problem.predictions[next].first_frame == frame; ++next) {
      if (problem.predictions[next].end_frame > frame)
        reflections[next].start(masks[next] = learn(next));
    }
    const MaskedFrame masked(problem, frame, masks);
    for (const auto& [number, mask] : masks) {
      if (mask.status == BB_SUMMED) reflections[number].add(masked.measure(number, mask, rounding));
    }
    spread_doubt(problem, masks, reflections);
  }
  std::vector<Estimate> table;
  for (Reflection& reflection : reflections) {
    reflection.finish(problem.spot_finding->gain, rounding);
    reflection.append_to(table, rounding);
  }
  return table;
}

std::vector<PixelUse> pixel_uses(const bb_integration& problem, std::uint32_t frame) {
  MaskLearner learn(problem);
  Masks masks;
  for (std::uint32_t number = 0; number < problem.prediction_count; ++number) {
    const bb_prediction& prediction = problem.predictions[number];
    if (prediction.first_frame <= frame && frame < prediction.end_frame)
      masks[number] = learn(number);
  }
  const MaskedFrame masked(problem, frame, masks);
  std::vector<PixelUse> uses(problem.spot_finding->frames->pixel_count);
  for (const auto& [number, mask] : masks) {
    const FramePanel panel = masked.panel_for(number);
    for (const GridPoint pixel : mask.pixels) {
      if (panel.contains(pixel)) uses[panel.element(pixel)] = PixelUse::signal;
    }
    if (mask.status != BB_SUMMED) continue;
    for (const Sample& sample : masked.measure(number, mask, kFp64).background.kept)
      uses[panel.element(mask.centre + sample.offset)] = PixelUse::background;
  }
  return uses;
}

}  // namespace braggbench::reference
