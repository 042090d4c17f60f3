#include "experiment/dials/widths/rocking_width.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "experiment/dials/widths/rocking_profiles.hpp"
#include "support/units.hpp"

namespace braggbench::expt {
namespace {

// A long sweep is sampled: wedges are read, far apart, until there are enough spots.
constexpr double kWedgeDeg = 4;
constexpr double kLeastWedgeFrames = 20;
constexpr std::size_t kLeastWedges = 4;
constexpr std::size_t kEnoughSpots = 1000;
constexpr std::size_t kLeastSpotsOfSweep = 5;

constexpr std::size_t kLeastClearSpots = 20;
constexpr double kWindowSigmas = 4;
constexpr double kLeastSignalToNoise = 5;
constexpr double kFullWeightSignalToNoise = 30;
// A spot that is so many times wider than the rest has a neighbour in its box.
constexpr double kMostRelativeWidth = 2.5;
constexpr double kNarrowestFrames = 0.01;
constexpr double kWidestDeg = 10;

std::vector<FrameRange> wedges_of(const Experiment& sweep) {
  const double step_deg = std::abs(sweep.scan->step_rad) * kDegreesPerRadian;
  const double length = std::max(kLeastWedgeFrames, kWedgeDeg / step_deg);
  std::vector<FrameRange> left;
  for (const FrameRange range : sweep.valid_ranges()) {
    const std::uint64_t frames = range.end - range.first;
    const auto count = static_cast<std::uint64_t>(std::max(frames / length, 1.0));
    for (std::uint64_t n = 0; n < count; ++n) {
      left.push_back({static_cast<std::uint32_t>(range.first + frames * n / count),
                      static_cast<std::uint32_t>(range.first + frames * (n + 1) / count)});
    }
  }
  // Multiples of the golden ratio spread evenly, however many are taken.
  std::vector<FrameRange> wedges;
  for (double place = 0.5; !left.empty(); place = std::fmod(place + std::numbers::phi, 1)) {
    const auto next = left.begin() + static_cast<std::ptrdiff_t>(place * std::ssize(left));
    wedges.push_back(*next);
    left.erase(next);
  }
  return wedges;
}

// The mean of (z - predicted z)^2 over the counts on some frames of a profile, with each at the
// middle of its frame.
struct Spread {
  const RockingProfile* profile = nullptr;
  FrameRange frames;
  double observed = 0;
  double error = 0;
  double signal_to_noise = 0;

  // The same mean for a Gaussian, over the same frames. `sigma` is in frames, for |zeta| = 1.
  [[nodiscard]] double expected(double sigma) const {
    const double k = std::abs(profile->zeta) / (std::numbers::sqrt2 * sigma);
    double sum = 0;
    double moment = 0;
    for (std::uint32_t frame = frames.first; frame < frames.end; ++frame) {
      const double start = frame - profile->z;
      const double share = std::erf(k * (start + 1)) - std::erf(k * start);
      sum += share;
      moment += share * std::pow(start + 0.5, 2);
    }
    return moment / sum;
  }

  // Weighted, and scaled to |zeta| = 1.
  [[nodiscard]] double excess_over(double sigma) const {
    const double weight = std::min(signal_to_noise / kFullWeightSignalToNoise, 1.0);
    return std::pow(weight * profile->zeta, 2) * (observed - expected(sigma));
  }
};

Spread spread_within(const RockingProfile& profile, double sigma) {
  const double reach = kWindowSigmas * sigma / std::abs(profile.zeta);
  const double first = profile.first_frame;
  const double end = first + static_cast<double>(profile.counts.size());
  Spread spread{&profile,
                {static_cast<std::uint32_t>(std::max(std::floor(profile.z - reach), first)),
                 static_cast<std::uint32_t>(std::min(std::ceil(profile.z + reach), end))}};
  const Eigen::Index count = spread.frames.end - spread.frames.first;
  const std::uint32_t skipped = spread.frames.first - profile.first_frame;
  const Eigen::Map<const Eigen::ArrayXd> counts(profile.counts.data() + skipped, count);
  const Eigen::Map<const Eigen::ArrayXd> variances(profile.variances.data() + skipped, count);
  const Eigen::ArrayXd squares =
      (Eigen::ArrayXd::LinSpaced(count, spread.frames.first, spread.frames.end - 1) + 0.5 -
       profile.z)
          .square();
  spread.observed = (squares * counts).sum() / counts.sum();
  spread.error = std::sqrt(((squares - spread.observed).square() * variances).sum()) / counts.sum();
  spread.signal_to_noise = counts.sum() / std::sqrt(variances.sum());
  return spread;
}

// A neighbour that is lit within the window widens a spread. If few are clear, the clearest stay.
void drop_crowded(std::vector<Spread>& spreads, double sigma) {
  const auto clear_sigmas = [&](const Spread& spread) {
    return spread.profile->clear_frames * std::abs(spread.profile->zeta) / sigma;
  };
  if (spreads.size() <= kLeastClearSpots) return;
  std::vector<double> all(spreads.size());
  std::transform(spreads.begin(), spreads.end(), all.begin(), clear_sigmas);
  const auto last_kept = all.end() - kLeastClearSpots;
  std::nth_element(all.begin(), last_kept, all.end());
  const double least = std::min(kWindowSigmas, *last_kept);
  std::erase_if(spreads, [&](const Spread& spread) { return clear_sigmas(spread) < least; });
}

std::vector<Spread> sound_spreads(std::span<const RockingProfile> profiles, double sigma) {
  std::vector<Spread> spreads;
  for (const RockingProfile& profile : profiles) {
    const Spread spread = spread_within(profile, sigma);
    if (spread.signal_to_noise >= kLeastSignalToNoise &&
        spread.observed <= spread.expected(kMostRelativeWidth * sigma) + 3 * spread.error + 1e-9) {
      spreads.push_back(spread);
    }
  }
  drop_crowded(spreads, sigma);
  return spreads;
}

// The sigma at which the spreads are, on average, as expected. The expectation grows with sigma.
double balancing_sigma(std::span<const Spread> spreads, double least, double most) {
  while (most > least * (1 + 1e-4)) {
    const double sigma = std::sqrt(least * most);
    double excess = 0;
    for (const Spread& spread : spreads) excess += spread.excess_over(sigma);
    (excess > 0 ? least : most) = sigma;
  }
  return most;
}

// The median length of a profile is some 3 times its strong part, which is at least 2 sigma.
double first_guess(std::span<const RockingProfile> profiles) {
  std::vector<double> sigmas;
  for (const RockingProfile& profile : profiles)
    sigmas.push_back(std::abs(profile.zeta) * static_cast<double>(profile.counts.size()) / 6);
  const auto middle = sigmas.begin() + std::ssize(sigmas) / 2;
  std::nth_element(sigmas.begin(), middle, sigmas.end());
  return *middle;
}

struct WidthFit {
  double sigma = 0;  // in frames
  std::vector<Spread> spreads;
};

// The windows follow sigma, and sigma the windows. A round changes it by a factor of 2 at most.
WidthFit fit_width(std::span<const RockingProfile> profiles) {
  constexpr int kRounds = 16;
  WidthFit fit{first_guess(profiles), {}};
  for (int round = 0; round < kRounds; ++round) {
    fit.spreads = sound_spreads(profiles, fit.sigma);
    if (fit.spreads.size() < kLeastSpotsOfSweep) break;
    const double before = fit.sigma;
    fit.sigma = balancing_sigma(fit.spreads, std::max(before / 2, kNarrowestFrames), 2 * before);
    if (std::abs(fit.sigma / before - 1) < 1e-3) break;
  }
  return fit;
}

// True only if they are wider by over two standard errors.
bool are_wider_than(std::span<const Spread> spreads, double sigma) {
  double sum = 0;
  double squares = 0;
  for (const Spread& spread : spreads) {
    const double excess = spread.excess_over(sigma);
    sum += excess;
    squares += excess * excess;
  }
  return sum > 2 * std::sqrt(squares);
}

// Scales the width at the typical d of some profiles until it fits them. Returns d^2 and sigma^2.
Vector2d refit_at_typical_d(std::span<const RockingProfile> profiles,
                            const WidthByResolution& model, double step_rad) {
  std::vector<RockingProfile> scaled(profiles.begin(), profiles.end());
  for (RockingProfile& profile : scaled) profile.zeta *= step_rad / model.sigma_rad(profile.d_A);
  const WidthFit fit = fit_width(scaled);
  if (fit.spreads.size() < kLeastSpotsOfSweep) return {NAN, NAN};
  const double d_A = fit.spreads[fit.spreads.size() / 2].profile->d_A;
  return {d_A * d_A, std::pow(fit.sigma * model.sigma_rad(d_A), 2)};
}

// The line in d^2 and sigma^2 through the inner and the outer profiles, if it rises.
std::optional<WidthByResolution> fit_by_resolution(std::span<const RockingProfile> inner,
                                                   std::span<const RockingProfile> outer,
                                                   double step_rad) {
  constexpr int kRounds = 4;
  WidthByResolution model{step_rad, 0};
  for (int round = 0; round < kRounds; ++round) {
    const Vector2d wide = refit_at_typical_d(inner, model, step_rad);
    const Vector2d narrow = refit_at_typical_d(outer, model, step_rad);
    if (!(wide.x() > narrow.x() && wide.y() > narrow.y())) return std::nullopt;
    const double slope =
        std::min((wide.y() - narrow.y()) / (wide.x() - narrow.x()), wide.y() / wide.x());
    model = {std::sqrt(std::max(wide.y() - slope * wide.x(), 0.0)), std::sqrt(slope)};
  }
  return model;
}

}  // namespace

RockingWidth estimate_rocking_width(const Experiment& sweep, std::uint32_t first_frame,
                                    const SpotSearch& search) {
  const auto refuse = [&](std::string_view cause) {
    throw NoRockingWidth(fmt::format(
        "lattice {} has no profile, and its rocking width cannot be estimated: {}; give --sigma-m",
        sweep.lattice, cause));
  };
  const auto require_spots = [&](std::size_t count) {
    if (count >= kLeastSpotsOfSweep) return;
    refuse(fmt::format("it has too few strong spots on its predictions, {} of the {} needed", count,
                       kLeastSpotsOfSweep));
  };
  std::vector<FrameRange> wedges = wedges_of(sweep);
  std::erase_if(wedges, [](FrameRange wedge) { return wedge.end - wedge.first < 2; });
  if (wedges.empty()) refuse("that takes two images in a row");

  const RockingProfiles measured(sweep, first_frame, search);
  std::vector<RockingProfile> profiles;
  for (std::size_t n = 0; n < wedges.size(); ++n) {
    if (n >= kLeastWedges && profiles.size() >= kEnoughSpots) break;
    for (RockingProfile& profile : measured.on(wedges[n])) profiles.push_back(std::move(profile));
  }
  require_spots(profiles.size());

  std::stable_sort(profiles.begin(), profiles.end(),
                   [](const RockingProfile& a, const RockingProfile& b) { return a.d_A > b.d_A; });
  const WidthFit all = fit_width(profiles);
  require_spots(all.spreads.size());
  const double step_rad = std::abs(sweep.scan->step_rad);
  RockingWidth width{all.sigma * step_rad, {}, all.spreads.size()};
  if (width.sigma_m_rad * kDegreesPerRadian > kWidestDeg)
    refuse("its spots do not fade within the sweep");

  const std::span inner = std::span(profiles).first(profiles.size() / 4);
  if (inner.size() < kLeastSpotsOfSweep) return width;
  if (const WidthFit fit = fit_width(inner); are_wider_than(fit.spreads, all.sigma)) {
    width.sigma_m_rad = fit.sigma * step_rad;  // a program that takes one width needs the larger
    width.by_resolution =
        fit_by_resolution(inner, std::span(profiles).last(profiles.size() / 2), step_rad);
  }
  return width;
}

}  // namespace braggbench::expt
