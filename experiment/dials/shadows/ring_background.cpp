#include "experiment/dials/shadows/ring_background.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "experiment/dials/shadows/tiles.hpp"

namespace braggbench::shadows {
namespace {

// In photons a tile. Less than this may be the tails of spots on no background.
constexpr double kLeastBackground = 0.005 * kTilePixels;
// The most that a background is taken to exceed that of its ring, as a factor.
constexpr double kBrightBackground = 1.25;
// Above this d, no background rises steeply outwards.
constexpr double kInsideWaterRing_A = 7;

// How a pixel's value follows from its photons.
struct Response {
  double pedestal = 0;  // that which has not been subtracted
  double gain = 1;
  double per_gain = 1;

  [[nodiscard]] double photons(const TileSums& tile) const {
    return (tile.counts - pedestal * tile.pixels) * per_gain;
  }
};

// The variance of pixels is linear in their mean, and reaches 0 at the pedestal, or below it if
// there is read noise. The line goes through the darkest tiles, and its slope is the gain, or less
// if the median tiles say so.
double pedestal_left_in(std::vector<TileSums> tiles, double gain) {
  const std::ptrdiff_t group = std::max<std::ptrdiff_t>(32, std::ssize(tiles) / 200);
  if (std::ssize(tiles) < 4 * group) return 0;
  const auto is_darker = [](const TileSums& a, const TileSums& b) {
    return a.counts * b.pixels < b.counts * a.pixels;
  };
  const auto mean_and_variance_up_to = [&](std::ptrdiff_t rank) {
    const auto end = tiles.begin() + rank;
    std::nth_element(tiles.begin(), end, tiles.end(), is_darker);
    std::nth_element(tiles.begin(), end - group, end, is_darker);
    double mean = 0;
    std::vector<double> variances;
    for (const TileSums& tile : std::span(end - group, end)) {
      mean += tile.counts / tile.pixels / group;
      variances.push_back(tile.variance);
    }
    return std::array{mean, quantile_of(variances, 0.5)};  // some tiles hold spots
  };
  const auto [mean, variance] = mean_and_variance_up_to(std::ssize(tiles) / 2);
  const auto [dark_mean, dark_variance] = mean_and_variance_up_to(group);
  if (!(dark_variance < 0.6 * variance)) return 0;
  const double pedestal =
      dark_mean -
      dark_variance * std::max(1 / gain, (mean - dark_mean) / (variance - dark_variance));
  return pedestal > 0.3 * std::abs(dark_mean) ? pedestal : 0;  // less is within the line's error
}

Response response_of(const FrameSums& sums, double least_gain) {
  std::vector<TileSums> sample;
  const std::size_t stride = sums.tiles.size() / 16384 | 1U;
  for (std::size_t n = 0; n < sums.tiles.size(); n += stride) {
    if (2 * sums.tiles[n].pixels >= kTilePixels) sample.push_back(sums.tiles[n]);
  }
  Response response{pedestal_left_in(sample, least_gain), least_gain};
  std::vector<double> dispersions;
  for (const TileSums& tile : sample) {
    const double mean = tile.counts / tile.pixels - response.pedestal;
    if (mean > 0 && tile.variance > 0) dispersions.push_back(tile.variance / mean);
  }
  if (!dispersions.empty()) response.gain = std::max(least_gain, quantile_of(dispersions, 0.5));
  response.per_gain = 1 / response.gain;
  return response;
}

// A tile with more photons than this holds a spot.
double most_on(double background) {
  return kBrightBackground * background + 3 * std::sqrt(background) + 3.5;
}

// How a background may vary round a ring: not at all, as it is often simulated; with the solid
// angle, as fluorescence; with the polarisation too, as scattering; or as a mixture of those.
constexpr int kShapeCount = 4;
// Each is a sum of the first three, with these weights.
constexpr std::array<std::array<double, 3>, kShapeCount> kShapes{
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 1, 1}}};

// A piece of a ring, without its spots.
struct Arc {
  double photons = 0;
  std::array<double, kShapeCount> shapes{};  // summed over its tiles; the first counts them
};

// Nothing if spots are too common on it to tell a background from their tails.
std::optional<Arc> measure_arc(std::span<const std::uint32_t> tiles, const Tiling& tiling,
                               const FrameSums& sums, const Response& response,
                               std::vector<float>& scratch) {
  constexpr std::size_t kMedianOf = 16;
  scratch.clear();
  const std::size_t stride = std::max<std::size_t>(1, tiles.size() / kMedianOf);
  for (std::size_t n = 0; n < tiles.size(); n += stride) {
    const TileSums& tile = sums.tiles[tiles[n]];
    if (tile.pixels > 0) scratch.push_back(response.photons(tile) * kTilePixels / tile.pixels);
  }
  if (scratch.empty()) return std::nullopt;
  const double most = most_on(std::max(0.0F, quantile_of(scratch, 0.5)));

  Arc arc;
  double spots = 0;
  float even = 0;
  float by_angle = 0;
  float polarised = 0;
  for (const std::uint32_t number : tiles) {
    const float share = sums.tiles[number].pixels / kTilePixels;
    const double photons = response.photons(sums.tiles[number]);
    if (photons > most * share) {
      spots += share;
      continue;
    }
    arc.photons += photons;
    const Tile& tile = tiling.tiles()[number];
    even += share;
    by_angle += share * tile.solid_angle;
    polarised += share * tile.solid_angle * tile.polarization;
  }
  for (int shape = 0; shape < kShapeCount; ++shape)
    arc.shapes[shape] =
        kShapes[shape][0] * even + kShapes[shape][1] * by_angle + kShapes[shape][2] * polarised;
  arc.photons = std::max(arc.photons, 0.0);
  if (!(arc.shapes[1] > 0) || spots > 0.3 * std::min(arc.shapes[0], arc.photons))
    return std::nullopt;
  return arc;
}

// The lit part of a ring.
struct RingLevel {
  double photons = 0;  // a tile, on average
  double tiles = 0;    // that it was measured on
  int shape = 0;
  double mean_shape = 1;
  double scatter = 0;  // the median distance of an arc from the fit, in photons a tile
  double misfit = std::numeric_limits<double>::infinity();  // a robust chi-squared

  [[nodiscard]] double upper_limit() const {
    return tiles > 0 ? photons + (2 * std::sqrt(photons * tiles) + 3) / tiles
                     : std::numeric_limits<double>::infinity();
  }
};

// Leaves out the arcs in shadow. A dim one may cover 70% of the ring and a black one 90%, whereas
// a glare on less than the rest must not make all else look dark.
RingLevel fit_shape(std::span<const Arc> arcs, int shape) {
  std::vector<double> surely_reached;
  surely_reached.reserve(arcs.size());
  for (const Arc& arc : arcs)
    surely_reached.push_back((arc.photons - std::sqrt(arc.photons)) / arc.shapes[shape]);
  const double bright = quantile_of(surely_reached, 0.7);
  const double black = 0.2 * quantile_of(surely_reached, 0.9);
  const double least_lit = std::max(0.6 * bright, black);
  const auto is_lit = [&](const Arc& arc) {
    return arc.photons + std::sqrt(arc.photons) + 1 >= least_lit * arc.shapes[shape];
  };
  double photons = 0;
  double tiles = 0;
  double shapes = 0;
  for (const Arc& arc : arcs) {
    if (!is_lit(arc)) continue;
    photons += arc.photons;
    tiles += arc.shapes[0];
    shapes += arc.shapes[shape];
  }
  double misfit = 0;
  std::vector<double> distances;
  for (const Arc& arc : arcs) {
    const double fitted = photons * arc.shapes[shape] / shapes;
    const double error = arc.photons - fitted;
    misfit += std::min(error * error / (1 + fitted + 0.01 * fitted * fitted), 9.0);
    if (is_lit(arc)) distances.push_back(std::abs(error) / arc.shapes[0]);
  }
  return {photons / tiles, tiles, shape, shapes / tiles, quantile_of(distances, 0.5), misfit};
}

RingLevel measure_ring(std::span<const std::uint32_t> ring, const Tiling& tiling,
                       const FrameSums& sums, const Response& response) {
  const std::size_t count = std::clamp<std::size_t>(std::sqrt(ring.size() / 2), 1, 32);
  std::vector<Arc> arcs;
  std::vector<float> scratch;
  for (std::size_t n = 0; n < count; ++n) {
    const std::size_t first = ring.size() * n / count;
    const auto tiles = ring.subspan(first, ring.size() * (n + 1) / count - first);
    if (const auto arc = measure_arc(tiles, tiling, sums, response, scratch)) arcs.push_back(*arc);
  }
  RingLevel best;
  for (int shape = 0; shape < kShapeCount && !arcs.empty(); ++shape) {
    if (const RingLevel level = fit_shape(arcs, shape); level.misfit < best.misfit) best = level;
  }
  return best;
}

// The mean level of some rings, or that of the darkest if it is surely less.
double floor_of(std::span<const RingLevel> rings) {
  double photons = 0;
  double tiles = 0;
  double least = std::numeric_limits<double>::infinity();
  for (const RingLevel& ring : rings) {
    photons += ring.photons * ring.tiles;
    tiles += ring.tiles;
    least = std::min(least, ring.upper_limit());
  }
  return tiles > 0 ? std::min(least, photons / tiles) : 0;
}

// A ring of ice or of a fibre must not raise what is expected beside it, or of its own faint parts.
// A ring gets the floor of those next to it, and at most the highest floor of any wide band that
// holds it, which cuts off peaks and leaves slopes.
std::vector<RingLevel> without_peaks(std::span<const RingLevel> rings) {
  constexpr std::size_t kNear = 2;
  constexpr std::size_t kWide = 6;
  const auto round = [](auto all, std::size_t middle, std::size_t reach) {
    const std::size_t first = middle - std::min(middle, reach);
    return all.subspan(first, std::min(middle + reach + 1, all.size()) - first);
  };
  std::vector<double> floors(rings.size());
  for (std::size_t n = 0; n < rings.size(); ++n) floors[n] = floor_of(round(rings, n, kWide));
  std::vector<RingLevel> smooth(rings.begin(), rings.end());
  for (std::size_t n = 0; n < rings.size(); ++n) {
    const auto bands = round(std::span(floors), n, kWide);
    smooth[n].photons =
        std::min(floor_of(round(rings, n, kNear)), *std::max_element(bands.begin(), bands.end()));
  }
  return smooth;
}

// The beamstop covers whole rings, and any shadow may cover those in the detector's corners. They
// show as a sudden fall to far below all the rings before it, whose level they then get. The slopes
// of the water ring are too gentle for that, and within `inside_water` rings it has none.
void relight_covered_rings(std::span<RingLevel> rings, std::ptrdiff_t inside_water) {
  const std::ptrdiff_t count = std::ssize(rings);
  const auto relight = [&](RingLevel& ring, std::ptrdiff_t first, std::ptrdiff_t end, double fall) {
    first = std::clamp<std::ptrdiff_t>(first, 0, count);
    end = std::clamp(end, first, count);
    const auto before = rings.subspan(first, end - first);
    const std::size_t few = std::min<std::size_t>(4, before.size());
    const double lit =
        std::min({floor_of(before), floor_of(before.first(few)), floor_of(before.last(few))});
    if (ring.photons < fall * lit) ring = {lit, ring.tiles};
  };
  for (std::ptrdiff_t n = count / 2; n < count; ++n) relight(rings[n], n / 2, n - 2 - n / 16, 0.3);
  for (std::ptrdiff_t n = count / 2 - 1; n >= 0; --n) {
    const std::ptrdiff_t first = n + 4 + n / 16;
    relight(rings[n], first, 2 * n + 16, first < inside_water ? 0.55 : 0.2);
  }
}

// A subtracted pedestal may be out by more than the read noise, over whole chips. That scatters the
// arcs, and the result is what a pixel may lack for this reason, in photons.
double pedestal_doubt(std::span<const RingLevel> rings, double read_noise) {
  std::vector<double> scatters;
  scatters.reserve(rings.size());
  for (const RingLevel& ring : rings) scatters.push_back(ring.scatter / kTilePixels);
  return 4 * std::min(quantile_of(scatters, 0.5), read_noise);
}

}  // namespace

std::vector<TileBackground> compare_with_rings(const Tiling& tiling, const FrameSums& sums,
                                               double gain) {
  const Response response = response_of(sums, gain);
  std::vector<RingLevel> levels;
  for (const std::vector<std::uint32_t>& ring : tiling.rings())
    levels.push_back(measure_ring(ring, tiling, sums, response));
  const double noise = sums.read_noise / response.gain;
  const double doubt = pedestal_doubt(levels, noise);
  levels = without_peaks(levels);
  relight_covered_rings(levels, tiling.rings_above(kInsideWaterRing_A));

  // In photons a pixel, for each of the first three shapes.
  std::vector<std::array<double, 3>> weights(levels.size());
  for (std::size_t ring = 0; ring < levels.size(); ++ring) {
    const RingLevel& level = levels[ring];
    for (int n = 0; n < 3 && level.photons >= kLeastBackground; ++n)
      weights[ring][n] = kShapes[level.shape][n] * level.photons / (level.mean_shape * kTilePixels);
  }
  std::vector<TileBackground> backgrounds(sums.tiles.size());
  for (std::size_t n = 0; n < backgrounds.size(); ++n) {
    const Tile& tile = tiling.tiles()[n];
    const auto [even, by_angle, polarised] = weights[tile.ring];
    const double per_pixel = even + tile.solid_angle * (by_angle + polarised * tile.polarization);
    if (per_pixel == 0) continue;
    const double pixels = sums.tiles[n].pixels;
    const double expected = per_pixel * pixels;
    double seen = response.photons(sums.tiles[n]);
    if (seen > most_on(expected)) {
      if (seen > most_on(2 * expected)) continue;
      seen = kBrightBackground * expected;
    }
    const double weight = per_pixel < noise * noise ? per_pixel / (noise * noise) : 1;
    backgrounds[n] = {static_cast<float>(weight * (seen + doubt * pixels)),
                      static_cast<float>(weight * expected)};
  }
  return backgrounds;
}

}  // namespace braggbench::shadows
