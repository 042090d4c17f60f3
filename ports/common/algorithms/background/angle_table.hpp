// The background of a whole spectrum, as a function of the deflection D = |d - k| alone.
//
// One line and one curve make a pair. Its F is a cubic in D between knots, where x = D / (2 lambda)
// passes a node. So between the merged knots of all pairs, the sum of F |F| has degree 6.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/background/curves.hpp"
#include "ports/common/arithmetic/elementary.hpp"
#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports {

// The coefficients of 1, t, ... t^6 for t = D - knot. The first is NaN unless every F is steady.
struct Sextic {
  double c[7];
};

struct alignas(16) Segment {
  double knot;
  Sextic sextic;
};

// A spectrum's table has knots_per_line segments for each of its lines, in order of their knots.
struct AngleTables : Scatterers {
  static constexpr std::uint32_t kBucketsPerKnot = 2;

  std::uint32_t knots_per_line;  // 0 if there are no tables
  double end;                    // they hold for D below this
  double buckets_per_line_and_unit;
  const Spectrum* spectrum_of_line;
  Segment* segments;
  std::uint32_t* segment_buckets;  // the segment at each one's low end

  [[nodiscard]] BB_INLINE double bucket_of(Spectrum spectrum, double deflection) const {
    return deflection * (buckets_per_line_and_unit * spectrum.line_count);
  }

  // The same as `sum`.
  [[nodiscard]] BB_INLINE double look_up(Spectrum spectrum, double deflection) const {
    if (deflection < end) {
      const std::uint32_t first = spectrum.first_line * knots_per_line;
      const std::uint32_t last = first + spectrum.line_count * knots_per_line - 1;
      std::uint32_t number =
          segment_buckets[first * kBucketsPerKnot +
                          static_cast<std::uint32_t>(bucket_of(spectrum, deflection))];
      while (number < last && segments[number + 1].knot <= deflection) ++number;
      const Segment segment = segments[number];
      const double* c = segment.sextic.c;
      if (!std::isnan(c[0]))
        return polynomial(deflection - segment.knot, c[0], c[1], c[2], c[3], c[4], c[5], c[6]);
    }
    return sum(spectrum, deflection);
  }
};

// A team for each knot of each line. It sums the polynomials of all pairs about that knot, and
// counts their knots before it, which gives the segment's place without a sort.
struct BuildSegments : AngleTables {
  struct Sums {
    Sextic sextic;
    double knots_before;
  };

  // Knots that are equal stand in the order of their lines, curves and pieces.
  struct Knot {
    double deflection;
    int pair;
    int piece;
  };

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t number) const {
    const auto line = static_cast<std::uint32_t>(number) / knots_per_line;
    const Spectrum spectrum = spectrum_of_line[line];
    std::uint32_t piece = static_cast<std::uint32_t>(number) % knots_per_line;
    std::uint32_t curve = 0;
    for (; piece >= curves[curve].knot_count; ++curve) piece -= curves[curve].knot_count;
    const Knot knot{start_of(pieces + curves[curve].first_piece, static_cast<int>(piece),
                             1 / lines[line].half_wavenumber_per_A),
                    static_cast<int>((line - spectrum.first_line) * curve_count + curve),
                    static_cast<int>(piece)};

    const auto sums =
        team.template sum<Sums>(static_cast<int>(spectrum.line_count * curve_count),
                                [&](Sums& sum, int pair) { add_pair(spectrum, pair, knot, sum); });
    team.once([&] {
      segments[spectrum.first_line * knots_per_line +
               static_cast<std::uint32_t>(sums.knots_before)] = {knot.deflection, sums.sextic};
    });
  }

  // The D at which a piece starts. Every comparison of knots uses this one formula.
  BB_STEP static double start_of(const Piece* own, int piece, double twice_wavelength_A) {
    return piece == 0 ? 0 : own[piece - 1].end_per_A * twice_wavelength_A;
  }

  BB_STEP void add_pair(Spectrum spectrum, int pair, Knot knot, Sums& sums) const {
    const SpectralLine line = lines[spectrum.first_line + pair / curve_count];
    const PiecewiseCurve& curve = curves[pair % curve_count];
    const Piece* own = pieces + curve.first_piece;
    const double scale = line.half_wavenumber_per_A;
    const double twice_wavelength_A = 1 / scale;
    const double x = knot.deflection * scale;
    int piece = piece_near(curve, x * (1 - 0x1p-50));
    while (start_of(own, piece + 1, twice_wavelength_A) <= knot.deflection) ++piece;

    int before = smaller(piece + 1, static_cast<int>(curve.knot_count));
    while (before > 0 && start_of(own, before - 1, twice_wavelength_A) == knot.deflection &&
           (pair > knot.pair || (pair == knot.pair && before > knot.piece))) {
      --before;
    }
    sums.knots_before += before;

    // The cubic about the knot, as a function of D.
    const Piece& p = own[piece];
    const double t = x - p.origin_per_A;
    const double a0 = p.c0 + t * (p.c1 + t * (p.c2 + t * p.c3));
    const double a1 = (p.c1 + t * (2 * p.c2 + 3 * t * p.c3)) * scale;
    const double a2 = (p.c2 + 3 * t * p.c3) * scale * scale;
    const double a3 = p.c3 * scale * scale * scale;
    const double factor = p.is_steady ? ::copysign(1.0, a0) * line.weight * curve.molecules : NAN;
    double* c = sums.sextic.c;
    c[0] += factor * (a0 * a0);
    c[1] += factor * (2 * a0 * a1);
    c[2] += factor * (2 * a0 * a2 + a1 * a1);
    c[3] += factor * (2 * (a0 * a3 + a1 * a2));
    c[4] += factor * (2 * a1 * a3 + a2 * a2);
    c[5] += factor * (2 * a2 * a3);
    c[6] += factor * (a3 * a3);
  }
};

// For each bucket of each table.
struct FindSegmentsOfBuckets : AngleTables {
  BB_STEP void operator()(std::uint64_t bucket_number) const {
    const auto number = static_cast<std::uint32_t>(bucket_number);
    const Spectrum spectrum = spectrum_of_line[number / (kBucketsPerKnot * knots_per_line)];
    std::uint32_t first = spectrum.first_line * knots_per_line;
    const double bucket = number - first * kBucketsPerKnot;
    for (std::uint32_t past = first + spectrum.line_count * knots_per_line; past - first > 1;) {
      const std::uint32_t middle = first + (past - first) / 2;
      const double knot = segments[middle].knot;
      (knot == 0 || bucket_of(spectrum, knot) < bucket ? first : past) = middle;
    }
    segment_buckets[number] = first;
  }
};

template <class Device>
void build_tables(const Device& device, const AngleTables& tables, std::uint32_t line_count) {
  const std::uint64_t knots = std::uint64_t{line_count} * tables.knots_per_line;
  device.each_team(knots, BuildSegments{tables});
  device.each(knots * AngleTables::kBucketsPerKnot, FindSegmentsOfBuckets{tables});
}

}  // namespace braggbench::ports
