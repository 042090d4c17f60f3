// Where each member of a problem lies in a problem file. The names are those of model/*.h, and are
// part of the format. `Fields` is an hdf5::FieldWriter or an hdf5::FieldReader.
#pragma once

#include "formats/hdf5/hdf5_fields.hpp"
#include "datasets/problem_data.hpp"

namespace braggbench {

template <class Fields>
void describe_flag(const Fields& fields, const char* name, bool& flag) {
  std::uint32_t number = flag ? 1 : 0;
  fields.field(name, number);
  flag = number != 0;
}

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

template <class Fields>
void describe_fields(const Fields& fields, Crystal& crystal) {
  bb_crystal& settings = crystal.settings;
  fields.field("cell_A", settings.cell_A);
  fields.field("spot_metric", settings.spot_metric);
  fields.limit("spot_cutoff", settings.spot_cutoff);
  fields.field("gauss_floor", settings.gauss_floor);
  fields.field("cell_count", settings.cell_count);
  fields.field("shape", settings.shape);
  fields.groups("tables", crystal.tables, [](const Fields& group, StructureFactors& table) {
    group.list("amplitudes", table.amplitudes);
    group.field("first", table.first);
    group.field("count", table.count);
  });
  fields.field("tricubic", settings.tricubic);
  fields.field("default_amplitude", settings.default_amplitude);
  fields.list("domains", crystal.domains);
  fields.field("phi_count", settings.phi_count);
  fields.field("spindle", settings.spindle);
  fields.field("first_phi_rad", settings.first_phi_rad);
  fields.field("phi_step_rad", settings.phi_step_rad);
}

template <class Fields>
void describe_fields(const Fields& fields, Simulation& simulation) {
  describe_fields(fields.group("detector"), simulation.detector);
  describe_fields(fields.group("beam"), simulation.beam);
  describe_fields(fields.group("crystal"), simulation.crystal);
  bb_simulation& settings = simulation.settings;
  fields.field("scale", settings.scale);
  fields.field("dmin_A", settings.dmin_A);
  fields.field("water_per_sample", settings.water_per_sample);
  fields.field("water_per_pixel", settings.water_per_pixel);
  fields.field("solid_angle_sampling", settings.solid_angle_sampling);
  fields.field("absorption_sampling", settings.absorption_sampling);
  fields.field("polarisation_sampling", settings.polarisation_sampling);
}

template <class Fields>
void describe_fields(const Fields& fields, Background& background) {
  describe_fields(fields.group("detector"), background.detector);
  describe_fields(fields.group("beam"), background.beam);
  fields.groups("scatterers", background.scatterers, [](const Fields& group, Scatterer& scatterer) {
    group.list("nodes_per_A", scatterer.curve.nodes_per_A);
    group.list("amplitudes", scatterer.curve.amplitudes);
    group.field("molecules", scatterer.molecules);
  });
  fields.list("base", background.base);
}

template <class Fields>
void describe_fields(const Fields& fields, NoiseData& noise) {
  fields.list("means", noise.means);
  fields.field("seed", noise.stream.seed);
  fields.field("image", noise.stream.image);
}

template <class Fields>
void describe_fields(const Fields& fields, DirectSum& sum) {
  using hdf5::column;
  Structure& structure = sum.structure;
  fields.field("fractionalise_per_A", structure.fractionalise_per_A);
  fields.table(
      "species", structure.species, column("a", &bb_species::a), column("b_A2", &bb_species::b_A2),
      column("c", &bb_species::c), column("f_prime", &bb_species::f_prime),
      column("f_double_prime", &bb_species::f_double_prime),
      column("atomic_number", &bb_species::atomic_number), column("charge", &bb_species::charge));
  fields.table("atoms", structure.atoms, column("position_A", &bb_atom::position_A),
               column("occupancy", &bb_atom::occupancy), column("b_A2", &bb_atom::b_A2),
               column("u_A2", &bb_atom::u_A2), column("species", &bb_atom::species),
               column("anisotropic", &bb_atom::anisotropic));
  const auto matrix = column("matrix", &bb_operator::matrix);
  const auto shift = column("shift", &bb_operator::shift);
  fields.table("copies", structure.copies, matrix, shift);
  fields.table("symmetry", structure.symmetry, matrix, shift);
  fields.list("indices", sum.indices);
  fields.list("cell_shifts", sum.cell_shifts);
  fields.field("block", sum.block);
}

template <class Fields, class Data>
void describe_frames(const Fields& fields, Data& data) {
  using hdf5::column;
  using Panel = bb_frame_panel;
  const Fields frames = fields.group("frames");
  frames.table(
      "panels", data.layout.panels, column("origin_mm", &Panel::origin_mm),
      column("fast_step_mm", &Panel::fast_step_mm), column("slow_step_mm", &Panel::slow_step_mm),
      column("first_pixel", &Panel::first_pixel), column("fast_count", &Panel::fast_count),
      column("slow_count", &Panel::slow_count), column("least_trusted", &Panel::least_trusted),
      column("most_trusted", &Panel::most_trusted));
  frames.field("frame_count", data.layout.frame_count);
  describe_flag(frames, "is_sweep", data.layout.is_sweep);
  describe_flag(frames, "is_streamed", data.is_streamed);
  frames.list("pixels", data.pixels);
}

template <class Fields>
void describe_fields(const Fields& fields, SpotFindingData& data) {
  describe_frames(fields, data);
  SpotCriteria& criteria = data.criteria;
  fields.field("gain", criteria.gain);
  fields.field("background_sigmas", criteria.background_sigmas);
  fields.field("strong_sigmas", criteria.strong_sigmas);
  fields.field("global_threshold", criteria.global_threshold);
  fields.field("half_width", criteria.half_width);
  fields.field("min_count", criteria.min_count);
  fields.field("min_spot_size", criteria.min_spot_size);
  fields.field("max_spot_size", criteria.max_spot_size);
}

template <class Fields>
void describe_fields(const Fields& fields, IntegrationData& data) {
  using hdf5::column;
  describe_fields(fields.group("spot_finding"), data.spot_finding);
  fields.table("predictions", data.predictions, column("x", &bb_prediction::x),
               column("y", &bb_prediction::y), column("z", &bb_prediction::z),
               column("panel", &bb_prediction::panel), column("lattice", &bb_prediction::lattice),
               column("first_frame", &bb_prediction::first_frame),
               column("end_frame", &bb_prediction::end_frame));
  fields.field("lattice_count", data.lattice_count);
}

template <class Fields>
void describe_fields(const Fields& fields, ReciprocalMapData& data) {
  using hdf5::column;
  describe_frames(fields, data);
  MapGeometry& geometry = data.geometry;
  fields.table("sensors", geometry.sensors, column("thickness_mm", &bb_sensor::thickness_mm),
               column("attenuation_per_mm", &bb_sensor::attenuation_per_mm));
  fields.table("poses", geometry.poses, column("cell_A", &bb_pose::cell_A),
               column("beam_per_A", &bb_pose::beam_per_A));
  fields.field("size", geometry.shape.size);
  fields.field("voxels_per_index", geometry.shape.voxels_per_index);
}

template <class Fields>
void describe_fields(const Fields& fields, FftData& data) {
  using hdf5::column;
  fields.table("voxels", data.voxels, column("counts", &bb_voxel::counts),
               column("hits", &bb_voxel::hits));
  fields.field("size", data.size);
}

}  // namespace braggbench
