// The host's share of the tuned background: the cubics, the spectra and the size of their tables.
#pragma once

#include <cstdint>
#include <vector>

#include "ports/common/algorithms/background/tuned.hpp"

namespace braggbench::ports {

struct BackgroundLayout {
  explicit BackgroundLayout(const bb_background& problem);

  std::vector<Illumination> illuminations;
  std::vector<SpectralLine> lines;
  std::vector<Spectrum> spectrum_of_line;

  std::vector<PiecewiseCurve> curves;
  std::vector<Piece> pieces;
  std::vector<std::int32_t> buckets;

  double table_end = 0;              // the deflection up to which the tables hold
  std::uint32_t knots_per_line = 0;  // 0 where tables would cost more than they save
  double pairs_in_tables = 0;        // the terms that building them takes

 private:
  void add_spectra(const bb_beam& beam);
  void add_curve(const bb_scatterer& scatterer, double most_x_per_A);
  void size_tables(const bb_background& problem, double most_half_wavenumber_per_A);
};

}  // namespace braggbench::ports
