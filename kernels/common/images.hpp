// What the kernels that make an image share: a detector and a beam.
#pragma once

#include "experiment/nanobragg/exposure.hpp"
#include "kernels/common/operation_counts.hpp"
#include "kernels/common/variation.hpp"
#include "validate/kernel.hpp"

namespace braggbench {

// `model`, if given, replaces the case's own.
Exposure exposure_of(const Case& source, std::optional<Model> model, InputContext& context);

template <class Fields>
void describe_fields(const Fields& fields, Detector& detector) {
  using hdf5::column;
  fields.table("panels", detector.panels, column("origin_m", &bb_panel::origin_m),
               column("fast", &bb_panel::fast), column("slow", &bb_panel::slow),
               column("normal", &bb_panel::normal), column("pixel_size_m", &bb_panel::pixel_size_m),
               column("first_pixel", &bb_panel::first_pixel),
               column("fast_count", &bb_panel::fast_count),
               column("slow_count", &bb_panel::slow_count));
  fields.list("mask", detector.mask);
  bb_detector& settings = detector.settings;
  fields.field("oversample", settings.oversample);
  fields.field("solid_angle", settings.solid_angle);
  fields.field("curvature", settings.curvature);
  fields.field("curvature_radius_m", settings.curvature_radius_m);
  fields.field("curvature_beam", settings.curvature_beam);
  fields.field("layer_thickness_m", settings.layer_thickness_m);
  fields.field("layer_depth_fraction", settings.layer_depth_fraction);
  fields.field("attenuation_length_m", settings.attenuation_length_m);
  fields.field("layer_count", settings.layer_count);
}

template <class Fields>
void describe_fields(const Fields& fields, Beam& beam) {
  using hdf5::column;
  fields.table("sources", beam.sources, column("direction", &bb_source::direction),
               column("wavelength_A", &bb_source::wavelength_A),
               column("weight", &bb_source::weight), column("table", &bb_source::table));
  fields.field("apply_polarisation", beam.settings.apply_polarisation);
  fields.field("kahn_factor", beam.settings.kahn_factor);
  fields.field("polar_axis", beam.settings.polar_axis);
  fields.field("fluence_per_m2", beam.settings.fluence_per_m2);
}

void add_inputs(const bb_detector& detector, ProblemInputs& inputs);
void add_inputs(const bb_beam& beam, ProblemInputs& inputs);
void vary_detector(Detector& detector, const Variation& variation);
void vary_beam(Beam& beam, const Variation& variation);

// Each panel's corners, and a seeded choice from its first and last rows and columns.
Elements panel_edges(const bb_detector& detector, std::uint64_t seed);
// Its landmarks are the panels' edges. The detector must outlive it.
Oracle image_oracle(const bb_detector& detector, decltype(Oracle::evaluator) evaluator);

inline constexpr Cost kRay{25};  // position, direction, solid angle and polarisation
bb_operations image_work(const bb_detector& detector, double samples, const Cost& ray,
                         const Cost& sample, Precision precision);

// The work of an image is its pixels times their samples, but its bytes are their sum. So one piece
// keeps all pixels with one ray each, and the other all samples of one pixel.
template <class Data>
std::vector<Data> all_pixels_and_all_samples(const Data& whole) {
  std::vector<Data> pieces(2, whole);
  bb_detector& all_pixels = pieces[0].detector.settings;
  all_pixels.oversample = all_pixels.layer_count = 1;
  pieces[0].beam.sources.resize(1);
  Detector& one_pixel = pieces[1].detector;
  one_pixel.panels.resize(1);
  one_pixel.panels.front().fast_count = one_pixel.panels.front().slow_count = 1;
  one_pixel.mask.clear();
  return pieces;
}

template <class Data>
Data with_finer_sampling(Data data) {
  static_assert(4 * 4 == kHeavierFactor);
  data.detector.settings.oversample *= 4;
  return data;
}

}  // namespace braggbench
