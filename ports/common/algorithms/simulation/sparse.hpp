// The `tuned` and `mixed` variants of an image whose compact spots leave most pixels dark.
//
// Whole tiles of the detector are tested against the lattice points near the Ewald sphere, then the
// pixels of the few tiles that pass, and only the pixels that pass are summed. As the wavenumber w
// grows, a ray's index moves along a straight line.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/simulation/tuned.hpp"
#include "ports/common/arithmetic/lists.hpp"

namespace braggbench::ports {

struct LitLists {
  static constexpr std::uint32_t kEdge = 4;  // of a tile
  static constexpr std::uint32_t kTilePixels = kEdge * kEdge;

  // Of the largest panel.
  std::uint32_t tiles_fast;
  std::uint32_t tiles_slow;
  // Lists of tiles, and of pixels as tile x kTilePixels + their place in it.
  std::uint32_t* tiles;
  std::uint32_t* pixels;
  ListLength tile_count;  // in pixels
  ListLength pixel_count;
};

// Where a ray's index goes past a lattice point: rho^2 = a (w - w0)^2 + b.
struct Passage {
  Node node;
  double a;
  double inverse_root_of_a;
  double w0;
  double b;
};

struct SparseSimulation : TunedSimulation, LitLists {
  [[nodiscard]] BB_INLINE Pixel pixel_at(std::uint32_t code) const {
    const std::uint32_t tile = code / kTilePixels;
    const std::uint32_t row = tile / tiles_fast;
    return {row / tiles_slow, tile % tiles_fast * kEdge + code % kEdge,
            row % tiles_slow * kEdge + code % kTilePixels / kEdge};
  }

  // Whether a ray within `slack` of this direction may meet a spot of any source and any cell.
  [[nodiscard]] BB_INLINE bool may_be_lit(Vec3 direction, double slack) const {
    for (std::uint32_t b = 0; b < bundle_count; ++b) {
      const Vec3 deflection = direction - bundles[b].direction;
      const WavenumberBand whole = band_of(channels, bundles[b].channels);
      const Vec3 reach =
          spot_reach + whole.high * (slack * longest_edges_A + length(deflection) * cell_spread_A);
      const WavenumberBand band = trim(whole, mean_cell * deflection, reach);
      if (band.low <= band.high) return true;
    }
    return false;
  }

  // Calls visit(passage) for each lattice point that may come within `reach` of the index along all
  // three axes. The reach is under 1/4, so where the steepest index is whole, the other two are
  // nearest to the only point that may.
  template <class Visit>
  BB_STEP void for_each_passage(WavenumberBand band, Vec3 slope, double reach,
                                const Visit& visit) const {
    const double steepest =
        larger(larger(::fabs(slope.x), ::fabs(slope.y)), larger(::fabs(slope.z), 1e-100));
    const auto last = static_cast<int>(steepest * band.high + reach);
    for (auto step = static_cast<int>(::ceil(steepest * band.low - reach)); step <= last; ++step)
      visit(passage_at(slope, step / steepest));
  }

  // For the lattice point that is nearest at this wavenumber.
  [[nodiscard]] BB_STEP Passage passage_at(Vec3 slope, double wavenumber_per_A) const {
    const Split h = split(wavenumber_per_A * slope.x);
    const Split k = split(wavenumber_per_A * slope.y);
    const Split l = split(wavenumber_per_A * slope.z);
    const Mat3 metric = as_mat3(scene.crystal.spot_metric);
    const Vec3 rho = metric * Vec3{h.remainder, k.remainder, l.remainder};
    const Vec3 rho_slope = metric * slope;
    const double a = dot(rho_slope, rho_slope);
    const double inverse_root = inverse_sqrt(larger(a, 1e-200));
    const double to_closest = -dot(rho, rho_slope) * inverse_root * inverse_root;
    const Vec3 closest = rho + to_closest * rho_slope;
    return {{h.nearest, k.nearest, l.nearest},
            a,
            inverse_root,
            wavenumber_per_A + to_closest,
            dot(closest, closest)};
  }

  [[nodiscard]] BB_INLINE static double greatest(Vec3 v) { return larger(larger(v.x, v.y), v.z); }

  // A closer test than may_be_lit, which takes each spot for a box.
  [[nodiscard]] BB_STEP bool may_pass_through_a_spot(Vec3 direction) const {
    bool may = false;
    for (std::uint32_t b = 0; b < bundle_count && !may; ++b) {
      const Vec3 deflection = direction - bundles[b].direction;
      const WavenumberBand band = band_of(channels, bundles[b].channels);
      const double most_q_per_A = band.high * length(deflection);
      const double reach = greatest(spot_reach + most_q_per_A * cell_spread_A);
      if (reach >= 0.25) return true;
      const double radius = spot_rho + most_q_per_A * rho_spread_A;
      for_each_passage(band, mean_cell * deflection, reach, [&](const Passage& passage) {
        const double beyond = larger(larger(band.low - passage.w0, passage.w0 - band.high), 0.0);
        may = may || passage.a * beyond * beyond + passage.b <= radius * radius;
      });
    }
    return may;
  }

  // The detector is flat.
  [[nodiscard]] BB_INLINE Ray ray_at(Pixel pixel, SamplePoint point) const {
    const bb_panel& panel = scene.detector.panels[pixel.panel];
    return trace<true>(scene.detector, panel, pixel.fast, pixel.slow, point);
  }
};

// For each element. It also empties the lists.
struct ClearImage {
  double* image;
  ListLength tile_count;
  ListLength pixel_count;

  BB_STEP void operator()(std::uint64_t element) const {
    image[element] = 0;
    if (element == 0) *tile_count.on_device = *pixel_count.on_device = 0;
  }
};

// For each tile.
template <class Intrinsics>
struct ScreenTiles : SparseSimulation {
  BB_STEP void operator()(std::uint64_t number) const {
    const auto tile = static_cast<std::uint32_t>(number);
    const bb_detector& detector = scene.detector;
    const Pixel corner = pixel_at(tile * kTilePixels);
    if (!is_on_panel(detector, corner)) return;
    const bb_panel& panel = detector.panels[corner.panel];
    const Vec3 fast_m = panel.pixel_size_m * as_vec3(panel.fast);
    const Vec3 slow_m = panel.pixel_size_m * as_vec3(panel.slow);
    const double half_depth_m = (detector.layer_count - 1) * detector.layer_thickness_m / 2;
    const double depth_m =
        detector.layer_depth_fraction * detector.layer_thickness_m + half_depth_m;
    const Vec3 centre_m = as_vec3(panel.origin_m) + (corner.fast + kEdge / 2.0) * fast_m +
                          (corner.slow + kEdge / 2.0) * slow_m + depth_m * as_vec3(panel.normal);
    // All sample points lie in a ball about the centre, which the sample sees under an angle.
    const double half_diagonal_m =
        ::sqrt(dot(fast_m, fast_m) + dot(slow_m, slow_m) + 2 * ::fabs(dot(fast_m, slow_m))) / 2;
    const double radius_m = (kEdge - 1.0 / detector.oversample) * half_diagonal_m + half_depth_m;
    const double inverse_per_m = inverse_sqrt(dot(centre_m, centre_m));
    const double sine = radius_m * inverse_per_m;
    if (sine > 0.5 || may_be_lit(inverse_per_m * centre_m, sine * (1 + sine)))
      tiles[Intrinsics::atomic_add(*tile_count.on_device, kTilePixels) / kTilePixels] = tile;
  }
};

// For each pixel of the listed tiles.
template <class Intrinsics>
struct ScreenPixels : SparseSimulation {
  BB_STEP void operator()(std::uint64_t number) const {
    const std::uint32_t code = tiles[number / kTilePixels] * kTilePixels + number % kTilePixels;
    const Pixel pixel = pixel_at(code);
    const bb_detector& detector = scene.detector;
    if (!is_on_panel(detector, pixel) || is_masked(detector, element_of(detector, pixel))) return;
    bool is_lit = false;
    for_each_sample_point(detector, [&](SamplePoint point) {
      if (is_lit) return;
      const Vec3 direction = ray_at(pixel, point).direction;
      is_lit = may_be_lit(direction, 0) && may_pass_through_a_spot(direction);
    });
    if (is_lit) pixels[Intrinsics::atomic_add(*pixel_count.on_device, 1)] = code;
  }
};

// A team for each listed pixel. Its members share the cells.
template <class Profile>
struct SumLitPixels : SparseSimulation {
  double* image;

  struct Sum {
    double value;
  };

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t number) const {
    const Pixel pixel = pixel_at(pixels[number]);
    const auto photons =
        team.template sum<Sum>(static_cast<int>(scene.cell_count), [&](Sum& sum, int cell) {
          for_each_sample_point(scene.detector, [&](SamplePoint point) {
            const Ray ray = ray_at(pixel, point);
            for (std::uint32_t b = 0; b < bundle_count; ++b) {
              const Bundle& bundle = bundles[b];
              sum.value +=
                  sampled_weight(scene.settings, ray) * bundle.polarisation(ray.direction) *
                  sum_along_line(bundle, scene.cells[cell], ray.direction - bundle.direction);
            }
          });
        });
    const double peak = total_cells(scene.crystal);
    team.once([&] {
      image[element_of(scene.detector, pixel)] = scene.photon_scale * peak * peak * photons.value;
    });
  }

  // The sum of weight F^2 (L / N)^2.
  [[nodiscard]] BB_STEP double sum_along_line(const Bundle& bundle, const Mat3& cell,
                                              Vec3 deflection) const {
    const double most_per_A =
        scene.settings.dmin_A == 0 ? HUGE_VAL : 1 / (scene.settings.dmin_A * length(deflection));
    double sum = 0;
    for_each_passage(
        band_of(channels, bundle.channels), cell * deflection, greatest(spot_reach),
        [&](const Passage& passage) { sum += sum_through(bundle, passage, most_per_A); });
    return sum;
  }

  // Wavenumbers above the most are past dmin.
  [[nodiscard]] BB_STEP double sum_through(const Bundle& bundle, const Passage& passage,
                                           double most_per_A) const {
    const double room = smaller(smaller(spot_rho_squared * (1 + 1e-9), scene.crystal.spot_cutoff),
                                Profile::kMostRhoSquared) -
                        passage.b;
    if (!(room > 0)) return 0;

    const double w0 = passage.w0;
    const double half_width = room * inverse_sqrt(room) * passage.inverse_root_of_a;
    const ChannelRange near{first_above(bundle, w0 - half_width),
                            first_above(bundle, smaller(w0 + half_width, most_per_A))};
    const auto sum_with = [&](const auto& factor_of) {
      double sum = 0;
      for (int c = near.begin; c < near.end; ++c) {
        const Channel channel = channels[c];
        const double offset = channel.wavenumber_per_A - w0;
        sum += factor_of(channel) * Profile::squared_at(passage.a, offset * offset, passage.b);
      }
      return sum;
    };
    const auto intensity_of = [&](const Channel& channel) {
      const double amplitude = amplitude_at(channel.amplitudes, bundle.box, passage.node,
                                            scene.crystal.default_amplitude);
      return amplitude * amplitude;
    };
    if (scene.crystal.table_count == 1)
      return intensity_of(first_channel) * sum_with([](const Channel& own) { return own.weight; });
    return sum_with([&](const Channel& own) { return own.weight * intensity_of(own); });
  }

  // Most spectra are evenly spaced, so the search is first narrowed to where that would put it.
  [[nodiscard]] BB_STEP int first_above(const Bundle& bundle, double wavenumber_per_A) const {
    ChannelRange range = bundle.channels;
    const double even_place =
        range.begin +
        bundle.channels_per_unit * (wavenumber_per_A - channels[range.begin].wavenumber_per_A);
    const auto guess =
        static_cast<int>(larger(smaller(even_place, range.end - 1.0), 1.0 * range.begin));
    const int before = larger(guess - 1, range.begin);
    const int past = smaller(guess + 2, range.end - 1);
    if (channels[before].wavenumber_per_A <= wavenumber_per_A) range.begin = before + 1;
    if (channels[past].wavenumber_per_A > wavenumber_per_A) range.end = past;
    return first_channel_above(channels, range, wavenumber_per_A);
  }
};

// Photons, before apply_pixel_factors. ClearImage must come first.
template <class Real, class Device>
void sum_sparse_image(const Device& device, const SparseSimulation& sparse, double* image) {
  using Intrinsics = typename Device::Intrinsics;
  device.each(sparse.tile_count.most / SparseSimulation::kTilePixels,
              ScreenTiles<Intrinsics>{sparse});
  each_listed(device, sparse.tile_count, ScreenPixels<Intrinsics>{sparse});
  const auto sum_with = [&](auto profile) {
    using Step = SumLitPixels<decltype(profile)>;
    constexpr std::uint32_t kLeastCellsForATeam = 8;
    if (Device::kQueuesWork && sparse.scene.cell_count < kLeastCellsForATeam) {
      each_listed(device, sparse.pixel_count, Alone<Intrinsics, Step>{{sparse, image}});
    } else {
      each_team_listed(device, sparse.pixel_count, Step{sparse, image});
    }
  };
  if (sparse.scene.crystal.shape == BB_GAUSS) return sum_with(GaussProfile<Real>());
  sum_with(TophatProfile());
}

}  // namespace braggbench::ports
