// The `tuned` and `mixed` variants of the direct sum, for a group of indices.
//
// Atoms are sorted into runs of one species, so that a form factor multiplies a whole run, and are
// expanded into fractional positions. A site is a few positions of one atom; if the atom is
// isotropic they share one exponential, and mates are paired (mate_pairs.hpp). `Real` is double, or
// float for mixed precision, where phases are still formed and sums still kept in fp64.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ports/common/algorithms/direct_sum/baseline.hpp"
#include "ports/common/arithmetic/elementary.hpp"
#include "ports/common/arithmetic/lanes.hpp"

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

// How atoms of one kind are expanded.
template <class Real>
struct Sites {
  const std::uint32_t* atoms;  // their numbers in the problem
  const Placement* placements;
  std::uint32_t placement_count;
  std::uint32_t positions_per_site;  // it divides placement_count
  std::uint32_t position_count;
  // Filled by expand_position.
  Position* positions;
  SiteWeight<Real>* weights;
};

enum class SiteKind : std::uint8_t {
  kAnisotropic,
  kIsotropic,
  kPaired  // isotropic: a midpoint m, and for each pair of mates m + d and m - d their d
};

// The isotropic sites are numbered after the anisotropic ones.
struct SpeciesRun {
  SiteRange sites;
  std::uint32_t species;
  SiteKind kind;
};

template <class Real>
struct TunedDirectSum {
  bb_direct_sum problem;
  const SpeciesRun* runs;
  std::uint32_t run_count;
  std::uint32_t anisotropic_site_count;
  std::uint32_t site_count;
  Sites<Real> anisotropic;
  Sites<Real> isotropic;
  AnisotropicDecay<Real>* decays;  // for each anisotropic position

  BB_INLINE std::uint32_t position_count() const {
    return anisotropic.position_count + isotropic.position_count;
  }
};

// A float cosine is off by about 1e-8 on average, which many atoms would add up to more than their
// random errors. So every other site is taken half a turn on, with the opposite sign.
template <class Real>
BB_INLINE bool is_flipped(std::uint32_t site) {
  return std::is_same_v<Real, float> && site % 2 != 0;
}

template <class Real>
BB_INLINE void expand_position(const TunedDirectSum<Real>& tuned, std::uint32_t position) {
  const bool is_anisotropic = position < tuned.anisotropic.position_count;
  const Sites<Real>& sites = is_anisotropic ? tuned.anisotropic : tuned.isotropic;
  if (!is_anisotropic) position -= tuned.anisotropic.position_count;
  const bb_atom& atom = tuned.problem.atoms[sites.atoms[position / sites.placement_count]];
  const Placement& placement = sites.placements[position % sites.placement_count];
  const auto real = [](double x) { return static_cast<Real>(x); };
  sites.positions[position] = {placement(atom)};
  if (position % sites.positions_per_site == 0) {
    const std::uint32_t site = position / sites.positions_per_site;
    sites.weights[site] = {real(is_flipped<Real>(site) ? -atom.occupancy : atom.occupancy),
                           real(-kLog2E * atom.b_A2)};
  }
  if (!is_anisotropic) return;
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

// H.x + turns, less the nearest whole number. A float is in units of 2^-32 turns.
template <class Real>
BB_INLINE Real reduced_phase(Vec3 h, Vec3 x, double turns) {
  if constexpr (std::is_same_v<Real, double>) {
    return split(h.x * x.x + h.y * x.y + h.z * x.z).remainder;  // no site is flipped
  } else {
    // Next to 1.5 2^20, a double's lower word is the fraction of a turn.
    const double shifted = (0x1.8p20 + turns) + h.x * x.x + h.y * x.y + h.z * x.z;
    return static_cast<float>(static_cast<std::int32_t>(bit_cast<std::uint64_t>(shifted)));
  }
}

inline constexpr float kRadiansPerUnit = 2 * kPi * 0x1p-32;

BB_INLINE Complex64 phasor_of(double phase) { return reduced_phasor(phase); }

// The bound of `mixed` allows for NVIDIA's fast sine. Every other device takes our own polynomial,
// so that the bound holds whatever the error of its sine.
BB_INLINE Complex<float> phasor_of(float phase) {
#ifdef __CUDA_ARCH__
  return {__cosf(phase * kRadiansPerUnit), __sinf(phase * kRadiansPerUnit)};
#else
  return reduced_phasor(phase * 0x1p-32F);
#endif
}

// sum + 2 cos(phase)
BB_INLINE double add_pair(double sum, double phase) {
  return sum + 2 * kPi * sin_pi_over_pi(0.5 - 2 * ::fabs(phase));
}

BB_INLINE float add_pair(float sum, float phase) {
#ifdef __CUDA_ARCH__
  return sum + 2 * __cosf(phase * kRadiansPerUnit);
#else
  return sum + static_cast<float>(2 * kPi) * sin_pi_over_pi(0.5F - 0x1p-31F * ::fabsf(phase));
#endif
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
      s_squared_[lane] = static_cast<Real>(s_squared_of(tuned.problem, indices[lane]));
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
      const ComplexPerLane<Lanes> sums = sum_of_run(run.kind, shared);
      const bb_direct_sum& problem = tuned_.problem;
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

  BB_INLINE ComplexPerLane<Lanes> sum_of_run(SiteKind kind, SiteRange range) const {
    if (kind == SiteKind::kAnisotropic)
      return sum_of_sites<SiteKind::kAnisotropic>(tuned_.anisotropic, range);
    range = {range.begin - tuned_.anisotropic_site_count,
             range.end - tuned_.anisotropic_site_count};
    return kind == SiteKind::kPaired ? sum_of_sites<SiteKind::kPaired>(tuned_.isotropic, range)
                                     : sum_of_sites<SiteKind::kIsotropic>(tuned_.isotropic, range);
  }

  template <SiteKind kKind>
  BB_INLINE ComplexPerLane<Lanes> sum_of_sites(const Sites<Real>& sites, SiteRange range) const {
    ComplexPerLane<Lanes> sums{};
    for (std::uint32_t first = range.begin; first < range.end; first += kBatch) {
      Sums batch{};
      const std::uint32_t end = smaller(first + kBatch, range.end);
      warm_cache(sites.positions + first * sites.positions_per_site,
                 (end - first) * sites.positions_per_site);
      warm_cache(sites.weights + first, end - first);
      for (std::uint32_t site = first; site < end; ++site) {
        if constexpr (kKind == SiteKind::kPaired) {
          add_paired_site(sites, site, batch);
        } else {
          add_site<kKind == SiteKind::kAnisotropic>(sites, site, batch);
        }
      }
      Lanes::each([&](int lane) { sums.add(lane, 1, {batch.re[lane], batch.im[lane]}); });
    }
    return sums;
  }

  template <bool kAnisotropic>
  BB_INLINE void add_site(const Sites<Real>& sites, std::uint32_t site, Sums& batch) const {
    const SiteWeight<Real> weight = sites.weights[site];
    const double turns = is_flipped<Real>(site) ? 0.5 : 0;
    const std::uint32_t first = site * sites.positions_per_site;
    const Position* const positions = sites.positions + first;
    Sums mates{};
    for (std::uint32_t mate = 0; mate < sites.positions_per_site; ++mate) {
      const Vec3 x = positions[mate].fractional;
      const AnisotropicDecay<Real> decay =
          kAnisotropic ? tuned_.decays[first + mate] : AnisotropicDecay<Real>{};
      Lanes::each([&](int lane) {
        const Real damping = kAnisotropic ? damping_of(decay, indices_[lane]) : 1;
        mates.add(lane, damping, phasor_of(reduced_phase<Real>(indices_[lane], x, turns)));
      });
    }
    Lanes::each([&](int lane) {
      const Real damping = kAnisotropic ? 1 : power_of_two(weight.decay * s_squared_[lane]);
      batch.add(lane, weight.occupancy * damping, mates[lane]);
    });
  }

  // exp(2 pi i H.m) times the sum of 2 cos(2 pi H.d)
  BB_INLINE void add_paired_site(const Sites<Real>& sites, std::uint32_t site, Sums& batch) const {
    const SiteWeight<Real> weight = sites.weights[site];
    const double turns = is_flipped<Real>(site) ? 0.5 : 0;
    const Position* const positions = sites.positions + site * sites.positions_per_site;
    const Vec3 midpoint = positions[0].fractional;
    PerLane<Lanes, Real> cosines{};
    for (std::uint32_t pair = 1; pair < sites.positions_per_site; ++pair) {
      const Vec3 d = positions[pair].fractional;
      Lanes::each([&](int lane) {
        cosines[lane] = add_pair(cosines[lane], reduced_phase<Real>(indices_[lane], d, turns));
      });
    }
    Lanes::each([&](int lane) {
      const Real damping = power_of_two(weight.decay * s_squared_[lane]);
      batch.add(lane, weight.occupancy * damping * cosines[lane],
                phasor_of(reduced_phase<Real>(indices_[lane], midpoint, 0)));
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
  const bb_direct_sum& problem = tuned.problem;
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
