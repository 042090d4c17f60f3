// Scattering curves as one cubic for each interval, and their sum over a spectrum.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/background/baseline.hpp"

namespace braggbench::ports {

// F = c0 + t (c1 + t (c2 + t c3)) with t = x - origin, for x up to `end`.
struct alignas(16) Piece {
  double origin_per_A;
  double end_per_A;
  double c0;
  double c1;
  double c2;
  double c3;
  // F stays within half of c0 here. So F |F| is a polynomial, and one whose terms do not cancel.
  bool is_steady;
};

// Its first piece holds x = 0, and its last has no end. A piece is found through even buckets.
struct PiecewiseCurve {
  std::uint32_t first_piece;
  std::uint32_t first_bucket;
  // Its first so many pieces start knots in an angle table; none if another curve has the same.
  std::uint32_t knot_count;
  double first_end_per_A;
  double buckets_per_unit;
  double last_bucket;
  double molecules;
};

struct alignas(16) SpectralLine {
  double half_wavenumber_per_A;  // x = |d - k| / (2 lambda)
  double weight;
};

// Lines of increasing wavenumber.
struct Spectrum {
  std::uint32_t first_line;
  std::uint32_t line_count;
};

struct Scatterers {
  const PiecewiseCurve* curves;
  std::uint32_t curve_count;
  const Piece* pieces;
  const std::int32_t* buckets;  // the piece at each one's low end, or an earlier one
  const SpectralLine* lines;

  // Counted within the curve. It is never past the piece that holds x.
  [[nodiscard]] BB_INLINE std::int32_t piece_near(const PiecewiseCurve& curve, double x) const {
    const double bucket = (x - curve.first_end_per_A) * curve.buckets_per_unit;
    return buckets[curve.first_bucket +
                   static_cast<std::uint32_t>(smaller(larger(bucket, 0.0), curve.last_bucket))];
  }

  // The sum of weight molecules F |F|, for a ray with |d - k| = deflection. A cubic stays in
  // registers until a line leaves it.
  [[nodiscard]] BB_INLINE double sum(Spectrum spectrum, double deflection) const {
    double total = 0;
    for (std::uint32_t m = 0; m < curve_count; ++m) {
      const PiecewiseCurve& curve = curves[m];
      double of_curve = 0;
      Piece piece{};
      piece.end_per_A = -1;
      for (std::uint32_t l = 0; l < spectrum.line_count; ++l) {
        const SpectralLine line = lines[spectrum.first_line + l];
        const double x = deflection * line.half_wavenumber_per_A;
        if (x >= piece.end_per_A) {
          const Piece* found = pieces + curve.first_piece + piece_near(curve, x);
          while (x >= found->end_per_A) ++found;
          piece = *found;
        }
        const double t = x - piece.origin_per_A;
        const double amplitude = piece.c0 + t * (piece.c1 + t * (piece.c2 + t * piece.c3));
        of_curve += line.weight * amplitude * ::fabs(amplitude);
      }
      total += curve.molecules * of_curve;
    }
    return total;
  }
};

}  // namespace braggbench::ports
