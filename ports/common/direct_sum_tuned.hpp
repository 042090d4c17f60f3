// The `tuned` and `mixed` variants of the direct sum, for a group of indices.
//
// Atoms are sorted into runs of one species, so that a form factor multiplies a whole run, and are
// expanded into fractional positions. A site is a few positions of one atom; if the atom is
// isotropic they share one exponential. `Real` is double, or float for mixed precision, where
// phases are still formed and sums still kept in fp64.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ports/common/direct_sum.hpp"
#include "ports/common/elementary.hpp"
#include "ports/common/lanes.hpp"

namespace braggbench::ports {

struct alignas(16) Position {
  Vec3 fractional;
};

// q D = occupancy 2^(decay s^2)
template <class Real>
struct alignas(2 * sizeof(Real)) SiteWeight {
  Real occupancy;
  Real decay;
};

// D = 2^(h (hh h + hk k + hl l) + k (kk k + kl l) + ll l l), for one position.
template <class Real>
struct alignas(8) AnisotropicDecay {
  Real hh, kk, ll, hk, hl, kl;
};

struct SiteRange {
  std::uint32_t begin;
  std::uint32_t end;
};

struct SpeciesRun {
  SiteRange sites;
  std::uint32_t species;
  bool anisotropic;
};

template <class Real>
struct TunedDirectSum {
  DirectSumScene scene;
  const std::uint32_t* atom_order;  // the anisotropic atoms come first
  const SpeciesRun* runs;
  std::uint32_t run_count;
  std::uint32_t mates;  // positions in a site; it divides the number of placements
  std::uint32_t site_count;
  // Filled by expand_position. Only anisotropic positions have a decay.
  Position* positions;
  SiteWeight<Real>* weights;
  AnisotropicDecay<Real>* decays;

  BB_INLINE std::uint32_t position_count() const { return site_count * mates; }
};

// A float cosine is off by about 1e-8 on average, which many atoms would add up to more than their
// random errors. So every other site is taken half a turn on, with the opposite sign.
template <class Real>
BB_INLINE bool is_flipped(std::uint32_t site) {
  return std::is_same_v<Real, float> && site % 2 != 0;
}

template <class Real>
BB_INLINE void expand_position(const TunedDirectSum<Real>& tuned, std::uint32_t position) {
  const std::uint32_t placements = tuned.scene.placement_count;
  const bb_atom& atom = tuned.scene.problem.atoms[tuned.atom_order[position / placements]];
  const Placement& placement = tuned.scene.placements[position % placements];
  const auto real = [](double x) { return static_cast<Real>(x); };
  tuned.positions[position] = {placement(atom)};
  if (position % tuned.mates == 0) {
    const std::uint32_t site = position / tuned.mates;
    tuned.weights[site] = {real(is_flipped<Real>(site) ? -atom.occupancy : atom.occupancy),
                           real(-kLog2E * atom.b_A2)};
  }
  if (atom.anisotropic == 0) return;
  const Mat3& m = placement.matrix_per_A;
  const Mat3 u = displacement_tensor_A2(atom);
  const auto decay = [&](Vec3 a, Vec3 b) { return real(-2 * kPi * kPi * kLog2E * dot(a, u * b)); };
  tuned.decays[position] = {decay(m.x, m.x),     decay(m.y, m.y),     decay(m.z, m.z),
                            2 * decay(m.x, m.y), 2 * decay(m.x, m.z), 2 * decay(m.y, m.z)};
}

// exp(2 pi i t) from the half angle, for |t| <= 1/2.
template <class Real>
BB_INLINE Complex<Real> reduced_phasor(Real t) {
  const Real sine = sin_pi_over_pi(t);
  const Real cosine = sin_pi_over_pi(static_cast<Real>(0.5) - (t < 0 ? -t : t));
  const Real twice = static_cast<Real>(2 * kPi * kPi) * sine;
  return {1 - twice * sine, twice * cosine};
}

// exp(2 pi i (H.x + turns))
template <class Real>
BB_INLINE Complex<Real> fast_phasor(Vec3 h, Vec3 x, double turns) {
  if constexpr (std::is_same_v<Real, double>) {
    return reduced_phasor(split(turns + h.x * x.x + h.y * x.y + h.z * x.z).remainder);
  } else {
    // Next to 1.5 2^20, a double's lower word is the fraction of a turn in units of 2^-32.
    const double shifted = (0x1.8p20 + turns) + h.x * x.x + h.y * x.y + h.z * x.z;
    const auto fraction =
        static_cast<float>(static_cast<std::int32_t>(bit_cast<std::uint64_t>(shifted)));
#ifdef BB_DEVICE_PASS
    const float angle = fraction * static_cast<float>(2 * kPi * 0x1p-32);
    return {__cosf(angle), __sinf(angle)};
#else
    return reduced_phasor(fraction * 0x1p-32F);
#endif
  }
}

template <class Lanes, class Real = double>
struct ComplexPerLane {
  PerLane<Lanes, Real> re;
  PerLane<Lanes, Real> im;

  BB_INLINE Complex<Real> operator[](int lane) const { return {re[lane], im[lane]}; }
  BB_INLINE void add(int lane, Real weight, Complex<Real> z) {
    re[lane] += weight * z.re;
    im[lane] += weight * z.im;
  }
};

// A share of F_cell for one index in each lane.
template <class Real, class Lanes>
class CellSum {
 public:
  BB_INLINE CellSum(const TunedDirectSum<Real>& tuned, const Vec3PerLane<Lanes>& indices)
      : tuned_(tuned), indices_(indices) {
    Lanes::each([&](int lane) {
      s_squared_[lane] = static_cast<Real>(s_squared_of(tuned.scene.problem, indices[lane]));
    });
  }

  // Calls add(lane, term) with terms whose sum is the share of those sites.
  template <class Add>
  BB_INLINE void over(SiteRange sites, const Add& add) const {
    for (std::uint32_t r = 0; r < tuned_.run_count; ++r) {
      const SpeciesRun run = tuned_.runs[r];
      const SiteRange shared{larger(run.sites.begin, sites.begin),
                             smaller(run.sites.end, sites.end)};
      if (shared.begin >= shared.end) continue;
      const ComplexPerLane<Lanes> sums =
          run.anisotropic ? sum_of_run<true>(shared) : sum_of_run<false>(shared);
      const bb_direct_sum& problem = tuned_.scene.problem;
      each_in_turn<Lanes>([&](int lane) {
        add(lane, form_factor(problem.species[run.species], s_squared_of(problem, indices_[lane])) *
                      sums[lane]);
      });
    }
  }

 private:
  using Sums = ComplexPerLane<Lanes, Real>;
  // So many sites are summed in Real before their sum is added in fp64.
  static constexpr std::uint32_t kBatch = 16;

  template <bool kAnisotropic>
  BB_INLINE ComplexPerLane<Lanes> sum_of_run(SiteRange sites) const {
    ComplexPerLane<Lanes> sums{};
    for (std::uint32_t first = sites.begin; first < sites.end; first += kBatch) {
      Sums batch{};
      const std::uint32_t end = smaller(first + kBatch, sites.end);
      warm_cache(tuned_.positions + first * tuned_.mates, (end - first) * tuned_.mates);
      warm_cache(tuned_.weights + first, end - first);
      for (std::uint32_t site = first; site < end; ++site) add_site<kAnisotropic>(site, batch);
      Lanes::each([&](int lane) { sums.add(lane, 1, {batch.re[lane], batch.im[lane]}); });
    }
    return sums;
  }

  template <bool kAnisotropic>
  BB_INLINE void add_site(std::uint32_t site, Sums& batch) const {
    const SiteWeight<Real> weight = tuned_.weights[site];
    const double turns = is_flipped<Real>(site) ? 0.5 : 0;
    const std::uint32_t first = site * tuned_.mates;
    const Position* const positions = tuned_.positions + first;
    Sums mates{};
    for (std::uint32_t mate = 0; mate < tuned_.mates; ++mate) {
      const Vec3 x = positions[mate].fractional;
      const AnisotropicDecay<Real> decay =
          kAnisotropic ? tuned_.decays[first + mate] : AnisotropicDecay<Real>{};
      Lanes::each([&](int lane) {
        const Real damping = kAnisotropic ? damping_of(decay, indices_[lane]) : 1;
        mates.add(lane, damping, fast_phasor<Real>(indices_[lane], x, turns));
      });
    }
    Lanes::each([&](int lane) {
      const Real damping = kAnisotropic ? 1 : power_of_two(weight.decay * s_squared_[lane]);
      batch.add(lane, weight.occupancy * damping, mates[lane]);
    });
  }

  BB_INLINE static Real damping_of(const AnisotropicDecay<Real>& d, Vec3 index) {
    const auto h = static_cast<Real>(index.x);
    const auto k = static_cast<Real>(index.y);
    const auto l = static_cast<Real>(index.z);
    return power_of_two(h * (d.hh * h + d.hk * k + d.hl * l) + k * (d.kk * k + d.kl * l) +
                        d.ll * l * l);
  }

  const TunedDirectSum<Real>& tuned_;
  const Vec3PerLane<Lanes> indices_;
  PerLane<Lanes, Real> s_squared_;
};

// With few indices there are too few groups of them to occupy a device, so the sites are cut into
// slices as well. A piece of work is one group and one slice.
struct Partition {
  std::uint64_t groups;
  std::uint32_t slices;
  std::uint32_t sites_per_slice;
  Complex64* shares;  // index_count for each slice

  BB_INLINE std::uint64_t pieces() const { return groups * slices; }
};

template <class Lanes, class Real>
BB_INLINE void sum_piece(const TunedDirectSum<Real>& tuned, const Partition& partition,
                         std::uint64_t piece) {
  const bb_direct_sum& problem = tuned.scene.problem;
  const auto slice = static_cast<std::uint32_t>(piece / partition.groups);
  const std::uint64_t first = piece % partition.groups * Lanes::kCount;
  Complex64* const shares = partition.shares + slice * problem.index_count + first;
  const auto lanes_in_use =
      static_cast<int>(smaller<std::uint64_t>(Lanes::kCount, problem.index_count - first));
  Vec3PerLane<Lanes> indices;
  each_in_turn<Lanes>([&](int lane) {
    indices.set(lane, index_at(problem, first + smaller(lane, lanes_in_use - 1)));
    if (lane < lanes_in_use) shares[lane] = {};
  });
  const SiteRange sites{slice * partition.sites_per_slice, (slice + 1) * partition.sites_per_slice};
  CellSum<Real, Lanes>(tuned, indices).over(sites, [&](int lane, Complex64 term) {
    if (lane < lanes_in_use) shares[lane] = shares[lane] + term;
  });
}

// Of the slices first, first + stride, ...
BB_INLINE Complex64 sum_of_shares(const bb_direct_sum& problem, const Partition& partition,
                                  std::uint64_t number, std::uint32_t first = 0,
                                  std::uint32_t stride = 1) {
  Complex64 sum{};
  for (std::uint32_t slice = first; slice < partition.slices; slice += stride) {
    sum = sum + partition.shares[slice * problem.index_count + number];
  }
  return sum;
}

}  // namespace braggbench::ports
