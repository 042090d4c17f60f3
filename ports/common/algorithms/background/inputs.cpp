#include "ports/common/algorithms/background/inputs.hpp"

#include "ports/common/algorithms/background/layout.hpp"

namespace braggbench::ports {

void BackgroundInputs::load(const bb_background& problem, std::uint64_t unchanged_parts) {
  problem_ = &problem;
  experiment_.load(*problem.detector, *problem.beam, unchanged_parts);
  if ((unchanged_parts & BB_PART_CURVES) == 0 || !curves_.holds_copies()) {
    curves_.clear();
    scatterers_.assign(problem.scatterers, problem.scatterers + problem.scatterer_count);
    for (bb_scatterer& scatterer : scatterers_) {
      scatterer.nodes_per_A = curves_.place(scatterer.nodes_per_A, scatterer.node_count);
      scatterer.amplitudes = curves_.place(scatterer.amplitudes, scatterer.node_count);
    }
  }
  for (std::size_t m = 0; m < scatterers_.size(); ++m) {
    scatterers_[m].molecules = problem.scatterers[m].molecules;
  }
  others_.clear();
  device_scatterers_ = others_.place(scatterers_.data(), scatterers_.size());
  base_ = others_.place<double>(problem.base, output_count());
}

BackgroundScene BackgroundInputs::plan_baseline() const {
  const bb_detector& detector = experiment_.detector();
  const double subpixels = 1.0 * detector.oversample * detector.oversample;
  return {detector,
          experiment_.beam(),
          device_scatterers_,
          problem_->scatterer_count,
          base_,
          BB_ELECTRON_RADIUS_SQUARED_M2 * problem_->beam->fluence_per_m2 / subpixels};
}

TunedBackground BackgroundInputs::lay_out_tables() {
  const BackgroundLayout layout(*problem_);
  TunedBackground tuned{};
  tuned.scene = plan_baseline();
  tuned.line_count = static_cast<std::uint32_t>(layout.lines.size());
  tuned.illumination_count = static_cast<std::uint32_t>(layout.illuminations.size());
  AngleTables& tables = tuned.tables;
  plan_.clear();
  std::tie(tuned.illuminations, tables.lines, tables.spectrum_of_line, tables.curves, tables.pieces,
           tables.buckets) =
      plan_.place_together(layout.illuminations, layout.lines, layout.spectrum_of_line,
                           layout.curves, layout.pieces, layout.buckets);
  tables.curve_count = problem_->scatterer_count;
  if (layout.knots_per_line == 0) return tuned;

  tables.knots_per_line = layout.knots_per_line;
  tables.end = layout.table_end;
  // Rounding must not take a deflection past the last bucket.
  tables.buckets_per_line_and_unit =
      AngleTables::kBucketsPerKnot * tables.knots_per_line / tables.end * (1 - 1e-12);
  const std::size_t knots = std::size_t{tuned.line_count} * tables.knots_per_line;
  tables.segments = plan_.allocate<Segment>(knots);
  tables.segment_buckets = plan_.allocate<std::uint32_t>(knots * AngleTables::kBucketsPerKnot);
  return tuned;
}

}  // namespace braggbench::ports
