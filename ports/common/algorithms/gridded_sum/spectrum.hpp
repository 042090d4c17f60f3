// From the transform of the density to structure factors.
#pragma once

#include <cstdint>
#include <vector>

#include "ports/common/algorithms/gridded_sum/plan.hpp"
#include "ports/common/arithmetic/elementary.hpp"
#include "ports/common/arithmetic/lanes.hpp"

namespace braggbench::ports {

struct alignas(16) SpectrumPoint : Complex64 {};

// The cropped transform, S(m) = sum of density(u) exp(-2 pi i m.u / N).
struct CroppedSpectrum {
  StepBlock crop;
  SpectrumPoint* points;

  [[nodiscard]] BB_INLINE SpectrumPoint* at(int m0, int m1, int m2) const {
    return points + ((m0 - crop.first[0]) * crop.count[1] + m1 - crop.first[1]) * crop.count[2] +
           m2 - crop.first[2];
  }
};

BB_INLINE int wrapped(int step, int size) {
  const int rest = step % size;
  return rest < 0 ? rest + size : rest;
}

// How the box is laid into the input of the transform: point u goes to (u + shift) mod size, and is
// multiplied by a taper along each axis.
struct Folding {
  Steps box;
  Steps shift;
  Steps size;
  const double* tapers[3];
};

// The inverse of the window's transform, at each point of the box along an axis.
std::vector<double> taper_along(const GridPlan& plan, int axis);

// The step that becomes the origin of the transform. A window is most exact about it.
inline int origin_along(const GridPlan& plan, int axis) {
  return plan.window_width == 0 ? 0 : plan.box.first[axis] + plan.box.count[axis] / 2;
}

// The steps below are for each index.
struct ReadSpectrum {
  bb_direct_sum problem;
  CroppedSpectrum spectrum;
  Mat3 to_points;  // from an index to the m of its F
  double blur_A2;
  bool is_imaginary;  // then it adds to the factors
  Complex64* factors;

  // Calls read(m) for m or for -m, whichever the crop holds.
  template <class Read>
  [[nodiscard]] BB_INLINE Complex64 at(Vec3 index, const Read& read) const {
    const Vec3 m = to_points * index;
    const Complex64 value = read(m.z < 0 ? -1 * m : m);
    return {value.re, m.z < 0 ? value.im : -value.im};
  }

  BB_INLINE void finish(std::uint64_t number, Vec3 index, Complex64 blurred) const {
    const Complex64 f =
        ::exp(blur_A2 * s_squared_of(problem, index)) * (lattice_sum(problem, index) * blurred);
    factors[number] = is_imaginary ? factors[number] + Complex64{-f.im, f.re} : f;
  }
};

// F(H) is the sum over operators of exp(2 pi i H.T) times the atoms' own F(H R).
struct LookUpFactors : ReadSpectrum {
  const bb_operator* symmetry;
  std::uint32_t symmetry_count;  // 0 if the density holds all mates

  BB_STEP void operator()(std::uint64_t number) const {
    const auto read = [&](Vec3 m) -> Complex64 {
      return *spectrum.at(split(m.x).nearest, split(m.y).nearest, split(m.z).nearest);
    };
    const Vec3 index = index_at(problem, number);
    Complex64 sum = symmetry_count == 0 ? at(index, read) : Complex64{};
    for (std::uint32_t n = 0; n < symmetry_count; ++n) {
      sum = sum + phasor(dot(index, as_vec3(symmetry[n].shift))) *
                      at(index * as_mat3(symmetry[n].matrix), read);
    }
    finish(number, index, sum);
  }
};

// The window is I0(beta sqrt(y)), with y = 1 - (2 distance / width)^2.
template <int kWidth>
struct InterpolateFactors : ReadSpectrum {
  static constexpr int kTerms = 3 * kWidth + 4;
  using Taps = UnrolledLanes<kWidth>;

  Vec3 origin;  // fractional
  double series[kTerms]{};

  InterpolateFactors(const ReadSpectrum& read, Vec3 fractional_origin, double beta)
      : ReadSpectrum(read), origin(fractional_origin) {
    long double term = 1;
    for (int n = 0; n < kTerms; ++n) {
      series[n] = static_cast<double>(term);
      term *= static_cast<long double>(beta) * beta / (4 * (n + 1) * (n + 1));
    }
  }

  BB_STEP void operator()(std::uint64_t number) const {
    const Vec3 index = index_at(problem, number);
    finish(number, index,
           phasor(dot(index, origin)) * at(index, [&](Vec3 m) { return interpolate(m); }));
  }

  [[nodiscard]] BB_INLINE Complex64 interpolate(Vec3 m) const {
    const auto first_tap = [](double at) { return static_cast<int>(::floor(at)) + 1 - kWidth / 2; };
    const Steps first{{first_tap(m.x), first_tap(m.y), first_tap(m.z)}};
    const PerLane<Taps> planes = weights(m.x - first[0]);
    const PerLane<Taps> rows = weights(m.y - first[1]);
    const PerLane<Taps> columns = weights(m.z - first[2]);
    Complex64 sum{};
    for (int plane = 0; plane < kWidth; ++plane) {
      Complex64 in_plane{};
      const SpectrumPoint* points = spectrum.at(first[0] + plane, first[1], first[2]);
      for (int row = 0; row < kWidth; ++row, points += spectrum.crop.count[2]) {
        Complex64 in_row{};
        Taps::each([&](int column) {
          const SpectrumPoint point = points[column];
          in_row = in_row + columns[column] * point;
        });
        in_plane = in_plane + rows[row] * in_row;
      }
      sum = sum + planes[plane] * in_plane;
    }
    return sum;
  }

  [[nodiscard]] BB_INLINE PerLane<Taps> weights(double from_first) const {
    PerLane<Taps> y;
    Taps::each([&](int tap) {
      const double distance = (from_first - tap) * (2.0 / kWidth);
      y[tap] = (1 - distance) * (1 + distance);
    });
    PerLane<Taps> sums{};
    for (int n = kTerms - 1; n >= 0; --n)
      Taps::each([&](int tap) { sums[tap] = sums[tap] * y[tap] + series[n]; });
    return sums;
  }
};

}  // namespace braggbench::ports
