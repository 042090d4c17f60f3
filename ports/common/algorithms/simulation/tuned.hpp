// The `tuned` and `mixed` variants of the diffraction image, for a group of pixels.
//
// Sources that travel in one direction k form a bundle. For a ray d and a cell M, all their indices
// lie on one line, (h, k, l) = M (d - k) / lambda. So the inner loop, over wavelengths, needs three
// multiplications for an index, and for compact spots it visits only the wavelengths at which the
// line passes near a node.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/simulation/baseline.hpp"

namespace braggbench::ports {

struct alignas(16) Channel {
  double wavenumber_per_A;  // 1 / lambda
  double weight;
  const double* amplitudes;
};

struct ChannelRange {
  int begin;
  int end;
};

// Channels of increasing wavenumber, with one direction of travel and one box of indices.
struct Bundle {
  Vec3 direction;
  Polarisation polarisation;
  IndexBox box;
  ChannelRange channels;
  double channels_per_unit;  // of wavenumber, on average
};

struct TunedSimulation {
  SimulationScene scene;
  const Bundle* bundles;
  const Channel* channels;
  std::uint32_t bundle_count;
  Mat3 mean_cell;
  Vec3 cell_spread_A;  // how far any cell's a, b and c are from the mean
  Vec3 longest_edges_A;
  double spot_rho_squared;  // beyond this a compact spot is 0 or may be skipped
  double spot_rho;          // its root, with room for rounding
  Vec3 spot_reach;          // a spot ends within this of its node, in h, k and l
  double rho_spread_A;      // times |q|, how far any cell's rho is from the mean cell's
  bool is_sparse;           // few pixels are lit, and sparse.hpp can find them
  // Copies that a GPU holds among a kernel's constants.
  Bundle first_bundle;
  Channel first_channel;
};

// The common case, for which the loops are compiled without the other features.
inline bool is_plain(const SimulationScene& scene) {
  return is_flat_and_thin(scene.detector) && scene.crystal.tricubic == 0 &&
         scene.settings.dmin_A == 0 && scene.settings.water_per_sample == 0;
}

// Calls single_term(lattice) where each ray has only one term, and many_terms(lattice) elsewhere.
// Compact spots always take the second, whose cull rules out most of their pixels.
template <class Real, class SingleTerm, class ManyTerms>
void with_tuned_path(const TunedSimulation& tuned, const SingleTerm& single_term,
                     const ManyTerms& many_terms) {
  const SimulationScene& scene = tuned.scene;
  // A source of weight 0 is in no bundle.
  const bool has_one_term = is_plain(scene) && scene.beam.source_count == 1 &&
                            tuned.bundle_count == 1 && scene.cell_count == 1;
  with_lattice<Real>(scene.crystal, [&](const auto& lattice) {
    if constexpr (!std::decay_t<decltype(lattice)>::kCompact) {
      if (has_one_term) return single_term(lattice);
    }
    many_terms(lattice);
  });
}

// Empty if low > high.
struct WavenumberBand {
  double low;
  double high;
};

BB_INLINE WavenumberBand band_of(const Channel* channels, ChannelRange range) {
  return {channels[range.begin].wavenumber_per_A, channels[range.end - 1].wavenumber_per_A};
}

// Trims a band to where slope x wavenumber first and last comes within `reach` of an integer.
BB_INLINE WavenumberBand trim(WavenumberBand band, double slope, double reach) {
  const double steepness = larger(::fabs(slope), 1e-200);
  const double inverse = 1 / steepness;
  const double first = ::ceil(steepness * band.low - reach);
  const double last = ::floor(steepness * band.high + reach);
  return {larger(band.low, (first - reach) * inverse),
          smaller(band.high, (last + reach) * inverse)};
}

BB_INLINE WavenumberBand trim(WavenumberBand band, Vec3 slope, Vec3 reach) {
  return trim(trim(trim(band, slope.x, reach.x), slope.y, reach.y), slope.z, reach.z);
}

BB_INLINE int first_channel_above(const Channel* channels, ChannelRange range, double wavenumber) {
  while (range.begin < range.end) {
    const int middle = (range.begin + range.end) / 2;
    if (channels[middle].wavenumber_per_A > wavenumber) {
      range.end = middle;
    } else {
      range.begin = middle + 1;
    }
  }
  return range.begin;
}

// Narrows a non-empty range to the channels at which some lane may be near a node.
// `reach_of(lane)` must leave room for rounding.
template <class Lanes, class ReachOf>
BB_INLINE ChannelRange near_a_node(const Channel* channels, ChannelRange range,
                                   const Vec3PerLane<Lanes>& slopes, const ReachOf& reach_of) {
  const WavenumberBand whole = band_of(channels, range);
  PerLane<Lanes> low;
  PerLane<Lanes> high;
  Lanes::each([&](int lane) {
    const WavenumberBand band = trim(whole, slopes[lane], reach_of(lane));
    low[lane] = band.low;
    high[lane] = band.high;
  });
  WavenumberBand hull{2 * whole.high, 0};
  each_in_turn<Lanes>([&](int lane) {
    if (low[lane] <= high[lane])
      hull = {smaller(hull.low, low[lane]), larger(hull.high, high[lane])};
  });
  if (hull.low > hull.high) return {0, 0};
  constexpr double kJustBelow = 1 - 0x1p-52;
  return {first_channel_above(channels, range, hull.low * kJustBelow),
          first_channel_above(channels, range, hull.high)};
}

// Sums weight (F^2 L^2 + W) over a bundle's wavelengths and all cells, for one ray in each lane.
template <bool kPlain, class Lanes, class Lattice>
class BundleSum {
 public:
  BB_INLINE BundleSum(const TunedSimulation& tuned, const Lattice& lattice, const Bundle& bundle,
                      const Vec3PerLane<Lanes>& directions)
      : tuned_(tuned), lattice_(lattice), box_(bundle.box) {
    const Vec3 incident = bundle.direction;
    Lanes::each([&](int lane) {
      const Vec3 deflection = directions[lane] - incident;
      deflections_.set(lane, deflection);
      if constexpr (!kPlain) dmin_ratio_[lane] = tuned.scene.settings.dmin_A * length(deflection);
      sums_[lane] = 0;
    });
    if (!kPlain && tuned.scene.settings.water_per_sample != 0) add_water(bundle.channels);

    const ChannelRange channels = near_any_cell(bundle.channels);
    if (channels.begin == channels.end) return;
    if (!kPlain && tuned.scene.crystal.tricubic != 0) {
      add_cells<Lookup::kTricubic>(channels);
    } else if (!Lattice::kCompact && stays_inside(channels)) {
      add_cells<Lookup::kInside>(channels);
    } else {
      add_cells<Lookup::kChecked>(channels);
    }
  }

  BB_INLINE double operator[](int lane) const { return sums_[lane]; }

 private:
  enum class Lookup : std::uint8_t { kInside, kChecked, kTricubic };

  // The index of each lane for a wavenumber of 1.
  BB_INLINE Vec3PerLane<Lanes> slopes_in(const Mat3 cell) const {
    Vec3PerLane<Lanes> slopes;
    Lanes::each([&](int lane) { slopes.set(lane, cell * deflections_[lane]); });
    return slopes;
  }

  // One test against the mean cell, with the reach widened by |a - mean a| |q|, rules out most
  // rays.
  BB_INLINE ChannelRange near_any_cell(ChannelRange channels) const {
    if (!Lattice::kCompact || tuned_.scene.cell_count == 1) return channels;
    const Vec3 spread = tuned_.channels[channels.end - 1].wavenumber_per_A * tuned_.cell_spread_A;
    const Vec3 reach = tuned_.spot_reach;
    return near_a_node(tuned_.channels, channels, slopes_in(tuned_.mean_cell),
                       [&](int lane) { return reach + length(deflections_[lane]) * spread; });
  }

  // True if every nearest (h, k, l) is in the F table, so that the loop can skip its bounds check.
  // Finding that out costs too much where there are few terms.
  BB_INLINE bool stays_inside(ChannelRange channels) const {
    if (std::uint64_t{tuned_.scene.cell_count} * (channels.end - channels.begin) < 16) return false;
    const double least = tuned_.channels[channels.begin].wavenumber_per_A;
    const double most = tuned_.channels[channels.end - 1].wavenumber_per_A;
    const Vec3PerLane<Lanes> slopes = slopes_in(tuned_.mean_cell);
    PerLane<Lanes> room;
    Lanes::each([&](int lane) {
      const Vec3 spread = (most * length(deflections_[lane])) * tuned_.cell_spread_A;
      const auto along = [&](double slope, double slack, int first, int count) {
        return smaller(smaller(least * slope, most * slope) - first,
                       first + count - 1 - larger(least * slope, most * slope)) -
               slack;
      };
      room[lane] = smaller(smaller(along(slopes.x[lane], spread.x, box_.first.h, box_.count.h),
                                   along(slopes.y[lane], spread.y, box_.first.k, box_.count.k)),
                           along(slopes.z[lane], spread.z, box_.first.l, box_.count.l));
    });
    bool is_inside = true;
    each_in_turn<Lanes>([&](int lane) { is_inside &= room[lane] >= 0; });
    return is_inside;
  }

  BB_INLINE double weight_within_dmin(const Channel& channel, int lane) const {
    if constexpr (kPlain) {
      return channel.weight;
    } else {
      return dmin_ratio_[lane] * channel.wavenumber_per_A <= 1 ? channel.weight : 0;
    }
  }

  BB_INLINE void add_water(ChannelRange channels) {
    const double water = tuned_.scene.settings.water_per_sample * tuned_.scene.cell_count;
    for (int c = channels.begin; c < channels.end; ++c) {
      const Channel channel = tuned_.channels[c];
      Lanes::each([&](int lane) { sums_[lane] += weight_within_dmin(channel, lane) * water; });
    }
  }

  template <Lookup kLookup>
  BB_INLINE void add_cells(ChannelRange channels) {
    for (std::uint32_t c = 0; c < tuned_.scene.cell_count; ++c)
      add_cell<kLookup>(tuned_.scene.cells[c], channels);
  }

  template <Lookup kLookup>
  BB_INLINE void add_cell(const Mat3& cell, ChannelRange channels) {
    const Vec3PerLane<Lanes> slopes = slopes_in(cell);
    if constexpr (Lattice::kCompact) {
      const Vec3 reach = tuned_.spot_reach;
      channels = near_a_node(tuned_.channels, channels, slopes, [&](int) { return reach; });
    }
#ifdef __CUDA_ARCH__
    // A compact spot keeps few warps busy, so each needs several terms in flight.
    constexpr int kUnroll = Lattice::kCompact && kPlain ? 4 : kLookup == Lookup::kInside ? 2 : 1;
#pragma unroll kUnroll
#endif
    for (int c = channels.begin; c < channels.end; ++c) {
      const Channel channel = tuned_.channels[c];
      const auto add = [&](int lane) { add_term<kLookup>(channel, slopes[lane], lane); };
      if constexpr (kLookup == Lookup::kTricubic) {
        each_in_turn<Lanes>(add);
      } else {
        Lanes::each(add);
      }
    }
  }

  template <Lookup kLookup>
  BB_INLINE void add_term(const Channel& channel, Vec3 slope, int lane) {
    const Vec3 index = channel.wavenumber_per_A * slope;
    const LatticeSample sample = lattice_(index);
    double amplitude = kLookup == Lookup::kInside
                           ? amplitude_inside(channel.amplitudes, biased_box_, sample.nearest)
                           : amplitude_at(channel.amplitudes, biased_box_, sample.nearest,
                                          tuned_.scene.crystal.default_amplitude);
    if (kLookup == Lookup::kTricubic && can_interpolate(box_, index)) {
      amplitude = tricubic_amplitude(channel.amplitudes, IndexBox(box_), index);
    }
    const double wave = amplitude * sample.factor;
    sums_[lane] += weight_within_dmin(channel, lane) * wave * wave;
  }

  const TunedSimulation& tuned_;
  const Lattice lattice_;
  const IndexBox box_;
  const IndexBox biased_box_ = biased<Lattice>(box_);
  Vec3PerLane<Lanes> deflections_;  // d - k
  PerLane<Lanes> dmin_ratio_;       // dmin |d - k|
  PerLane<Lanes> sums_;
};

// Photons, before apply_pixel_factors.
template <bool kPlain, class Lanes, class Lattice>
BB_INLINE PerLane<Lanes> tuned_photons(const TunedSimulation& tuned, const Lattice& lattice,
                                       const PixelGroup<Lanes>& group) {
  const SimulationScene& scene = tuned.scene;
  PerLane<Lanes> photons{};
  for_each_sample_point(scene.detector, [&](SamplePoint point) {
    Vec3PerLane<Lanes> directions;
    PerLane<Lanes> weights;
    trace_group<kPlain>(scene.detector, group, point, [&](int lane, const Ray& ray) {
      directions.set(lane, ray.direction);
      weights[lane] = sampled_weight(scene.settings, ray);
    });
    for (std::uint32_t b = 0; b < tuned.bundle_count; ++b) {
      const BundleSum<kPlain, Lanes, Lattice> sums(tuned, lattice, tuned.bundles[b], directions);
      const Polarisation polarisation = tuned.bundles[b].polarisation;
      Lanes::each([&](int lane) {
        photons[lane] += weights[lane] * polarisation(directions[lane]) * sums[lane];
      });
    }
  });
  Lanes::each([&](int lane) { photons[lane] *= scene.photon_scale; });
  return photons;
}

// The same where each ray has one term. It reads nothing from memory but F.
template <class Lanes, class Lattice>
BB_INLINE PerLane<Lanes> single_term_photons(const TunedSimulation& tuned, const Lattice& lattice,
                                             const PixelGroup<Lanes>& group) {
  const SimulationScene& scene = tuned.scene;
  const Bundle& bundle = tuned.first_bundle;
  const Channel& channel = tuned.first_channel;
  const IndexBox box = biased<Lattice>(bundle.box);
  PerLane<Lanes> photons{};
  for_each_sample_point(scene.detector, [&](SamplePoint point) {
    trace_group<true>(scene.detector, group, point, [&](int lane, const Ray& ray) {
      const Vec3 slope = tuned.mean_cell * (ray.direction - bundle.direction);
      const LatticeSample sample = lattice(channel.wavenumber_per_A * slope);
      const double wave = sample.factor * amplitude_at(channel.amplitudes, box, sample.nearest,
                                                       scene.crystal.default_amplitude);
      photons[lane] +=
          sampled_weight(scene.settings, ray) * bundle.polarisation(ray.direction) * wave * wave;
    });
  });
  Lanes::each([&](int lane) { photons[lane] *= scene.photon_scale * channel.weight; });
  return photons;
}

}  // namespace braggbench::ports
