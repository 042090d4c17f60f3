// The pixels of generated frames: background, spots, noise and the detector's faults.
#include "datasets/generated_frames.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reference/noise.hpp"
#include "support/parallel.hpp"
#include "support/seeded.hpp"

namespace braggbench {
namespace {

using Use = FrameRecipe::Use;

constexpr std::uint32_t kBandRows = 32;
constexpr double kDrawnSigmas = 7;  // 3e-12 of a profile lies beyond

struct Range {
  std::uint32_t first;
  std::uint32_t end;
};

// The pixels or frames of `within` that a profile reaches.
Range reach_of(const Profile& profile, Range within) {
  const auto clipped = [&](double place) {
    return static_cast<std::uint32_t>(std::clamp<double>(place, within.first, within.end));
  };
  return {clipped(std::floor(profile.centre - kDrawnSigmas * profile.sigma)),
          clipped(std::ceil(profile.centre + kDrawnSigmas * profile.sigma))};
}

// Some rows of a panel, on every frame: one thread's work.
class Band {
 public:
  Band(const FrameRecipe& recipe, const bb_frame_panel& panel, Range rows)
      : recipe_(recipe), panel_(panel), rows_(rows) {}

  void take(const GeneratedSpot& spot) { spots_.push_back(&spot); }

  void write(const FrameLayout& layout, double radius, std::int32_t* pixels) const {
    const std::uint64_t first_pixel =
        panel_.first_pixel + std::uint64_t{rows_.first} * panel_.fast_count;
    std::vector<double> background;
    std::vector<std::int32_t> faults;
    for (std::uint32_t y = rows_.first; y < rows_.end; ++y) {
      for (std::uint32_t x = 0; x < panel_.fast_count; ++x) {
        background.push_back(background_at(on_plane(panel_, x + 0.5, y + 0.5), radius));
        faults.push_back(fault_at(x, y, first_pixel + faults.size()));
      }
    }
    for (std::uint32_t frame = 0; frame < layout.frame_count; ++frame) {
      std::vector<double> means = background;
      for (const GeneratedSpot* spot : spots_) add(*spot, frame, means);
      std::int32_t* values = pixels + frame * layout.pixel_count() + first_pixel;
      for (std::size_t n = 0; n < means.size(); ++n) {
        values[n] = faults[n] != 0 ? faults[n] : measured(means[n], frame, first_pixel + n);
      }
    }
  }

 private:
  // It slopes, and falls to about half at the corners.
  [[nodiscard]] double background_at(const PlanePoint& point, double radius) const {
    const double u = point[0] / radius;
    const double v = point[1] / radius;
    double photons = recipe_.background_photons * (1 + 0.3 * u + 0.2 * v) / (1 + u * u + v * v);
    for (const Ring& ring : recipe_.rings) {
      const double distance = std::hypot(point[0] - ring.centre[0], point[1] - ring.centre[1]);
      photons +=
          ring.peak_photons * std::exp(-std::pow((distance - ring.radius) / ring.sigma, 2) / 2);
    }
    return photons;
  }

  // What a pixel holds on every frame, or 0 if it works.
  [[nodiscard]] std::int32_t fault_at(std::uint32_t x, std::uint32_t y,
                                      std::uint64_t element) const {
    const DetectorRecipe& detector = recipe_.detector;
    const auto is_in_gap = [&](std::uint32_t place, int axis) {
      return place % (detector.module_size[axis] + detector.module_gap[axis]) >=
             detector.module_size[axis];
    };
    const std::int32_t gap_value = std::min(detector.least_trusted, 0) - 1;
    if (is_in_gap(x, 0) || is_in_gap(y, 1)) return gap_value;
    const double draw = seeded_uniform(recipe_.seed_for(Use::faults), element, 0);
    if (draw < detector.bad_fraction) return gap_value - 1;
    return draw < detector.bad_fraction + detector.masked_fraction ? BB_MASKED_PIXEL : 0;
  }

  void add(const GeneratedSpot& spot, std::uint32_t frame, std::vector<double>& means) const {
    if (std::abs(frame + 0.5 - spot.z.centre) > 0.5 + kDrawnSigmas * spot.z.sigma) return;
    const double photons = spot.photons * spot.z.share_between(frame, frame + 1);
    const Range rows = reach_of(spot.y, rows_);
    Range columns{};
    std::vector<double> shares;
    for (std::uint32_t y = rows.first; y < rows.end; ++y) {
      if (y == rows.first || spot.correlation != 0) {
        const Profile along = spot.x_in_row(y);
        columns = reach_of(along, {0, panel_.fast_count});
        shares.clear();
        for (std::uint32_t x = columns.first; x < columns.end; ++x)
          shares.push_back(along.share_between(x, x + 1));
      }
      const double in_row = photons * spot.y.share_between(y, y + 1);
      const std::size_t start = std::size_t{y - rows_.first} * panel_.fast_count + columns.first;
      for (std::size_t n = 0; n < shares.size(); ++n) means[start + n] += in_row * shares[n];
    }
  }

  [[nodiscard]] std::int32_t measured(double mean, std::uint32_t frame,
                                      std::uint64_t element) const {
    const DetectorRecipe& detector = recipe_.detector;
    const auto uniform = [&](Use use, std::uint32_t draw) {
      return seeded_uniform(recipe_.seed_for(use), element, 2 * frame + draw);
    };
    if (detector.hot_fraction > 0 && uniform(Use::hot_pixels, 0) < detector.hot_fraction) {
      const double choice = uniform(Use::hot_pixels, 1) * std::ssize(detector.hot_values);
      return detector.hot_values[static_cast<std::size_t>(choice)];
    }
    double value = detector.gain * reference::poisson_count(mean, recipe_.seed_for(Use::photons),
                                                            frame, element) -
                   detector.pedestal;
    if (detector.read_noise > 0) {  // Box and Muller
      value += detector.read_noise * std::sqrt(-2 * std::log1p(-uniform(Use::read_noise, 0))) *
               std::cos(2 * std::numbers::pi * uniform(Use::read_noise, 1));
    }
    return static_cast<std::int32_t>(std::clamp<double>(std::rint(value), -INT32_MAX, INT32_MAX));
  }

  const FrameRecipe& recipe_;
  const bb_frame_panel& panel_;
  Range rows_;
  std::vector<const GeneratedSpot*> spots_;
};

}  // namespace

std::vector<std::int32_t> generate_pixels(const FrameRecipe& recipe, const FrameLayout& layout,
                                          const std::vector<GeneratedSpot>& spots) {
  std::vector<Band> bands;
  std::vector<std::size_t> first_bands;
  for (const bb_frame_panel& panel : layout.panels) {
    first_bands.push_back(bands.size());
    for (std::uint32_t row = 0; row < panel.slow_count; row += kBandRows) {
      bands.emplace_back(recipe, panel, Range{row, std::min(row + kBandRows, panel.slow_count)});
    }
  }
  for (const GeneratedSpot& spot : spots) {
    const std::uint32_t panel = spot.prediction.panel;
    const Range rows = reach_of(spot.y, {0, layout.panels[panel].slow_count});
    if (rows.first == rows.end) continue;
    for (std::uint32_t band = rows.first / kBandRows; band * kBandRows < rows.end; ++band) {
      bands[first_bands[panel] + band].take(spot);
    }
  }
  const double radius = detector_radius(layout);
  std::vector<std::int32_t> pixels(layout.pixel_count() * layout.frame_count);
  in_parallel(bands.size(), 1, [&](std::uint64_t band, std::size_t /*worker*/) {
    bands[band].write(layout, radius, pixels.data());
  });
  return pixels;
}

}  // namespace braggbench
