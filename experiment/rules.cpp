#include "experiment/rules.hpp"

#include <algorithm>

#include "experiment/structure/atomic_model.hpp"
#include "support/geometry.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

bool is_unit(const double* vector) { return std::abs(Vector3d(vector).norm() - 1) < 1e-6; }

// Returns the number of pixels.
template <class Panel>
std::uint64_t check_panel_sizes(const std::vector<Panel>& panels) {
  insist(!panels.empty(), "there must be a panel");
  limits::require(static_cast<double>(panels.size()), limits::kPanels, "panels");
  std::uint64_t pixels = 0;
  for (const Panel& panel : panels) {
    insist(panel.fast_count > 0 && panel.slow_count > 0, "a panel must have pixels");
    limits::require(std::max(panel.fast_count, panel.slow_count), limits::kPixelsAlongPanel,
                    "pixels along a panel");
    insist(panel.first_pixel == pixels, "first_pixel must follow the panel before");
    pixels += std::uint64_t{panel.fast_count} * panel.slow_count;
  }
  limits::require(static_cast<double>(pixels), limits::kPixels, "pixels");
  return pixels;
}

void check_detector(const Detector& detector) {
  const std::uint64_t pixels = check_panel_sizes(detector.panels);
  for (const bb_panel& panel : detector.panels) {
    insist(is_unit(panel.fast) && is_unit(panel.slow) && is_unit(panel.normal),
           "a panel's fast, slow and normal must be unit vectors");
    insist(Vector3d(panel.origin_m).dot(Vector3d(panel.normal)) > 0,
           "a panel's normal must point away from the sample");
    insist(panel.pixel_size_m > 0, "pixel_size_m must be above 0");
  }
  insist(detector.mask.empty() || detector.mask.size() == pixels,
         "the mask must be empty or have a byte for each pixel");
  const bb_detector& settings = detector.settings;
  insist(settings.oversample > 0 && settings.layer_count > 0,
         "oversample and layer_count must be above 0");
  limits::require(1.0 * settings.oversample * settings.oversample * settings.layer_count,
                  limits::kPointsInPixel, "layers x sub-pixels");
  insist(settings.solid_angle <= BB_SOLID_ANGLE_POINT && settings.curvature <= BB_TURNED_BEAM,
         "solid_angle and curvature must be constants of experiment.h");
  insist(settings.curvature != BB_TURNED_BEAM ||
             (settings.curvature_radius_m != 0 && is_unit(settings.curvature_beam)),
         "that curvature needs a radius and a unit vector for the beam");
  insist(settings.layer_thickness_m == 0
             ? settings.layer_count == 1
             : settings.layer_thickness_m > 0 && settings.attenuation_length_m > 0,
         "a sensor has one layer of no thickness, or a thickness and an attenuation length");
}

void check_beam(const Beam& beam) {
  insist(!beam.sources.empty(), "there must be a source");
  limits::require(static_cast<double>(beam.sources.size()), limits::kSources, "sources");
  for (const bb_source& source : beam.sources) {
    insist(is_unit(source.direction) && source.wavelength_A > 0 && source.weight >= 0,
           "a source needs a unit direction, a wavelength above 0 and a weight of 0 or more");
  }
}

void check_crystal(const Crystal& crystal) {
  const bb_crystal& settings = crystal.settings;
  insist(settings.shape <= BB_TOPHAT, "shape must be a constant of simulation.h");
  insist((settings.shape < BB_GAUSS) == std::isinf(settings.spot_cutoff) &&
             settings.spot_cutoff >= 0 && settings.gauss_floor >= 0,
         "spot_cutoff is infinite for square and round spots only, and no cutoff is negative");
  for (const std::uint32_t count : settings.cell_count) {
    insist(count > 0, "cell_count must be above 0");
    limits::require(count, limits::kCellsAlongAxis, "cells along an axis");
  }
  insist(!crystal.domains.empty() && crystal.domains.size() % 9 == 0 && settings.phi_count > 0,
         "there must be a phi step, and nine numbers for each of one or more domains");
  limits::require(static_cast<double>(crystal.domains.size()) / 9 * settings.phi_count,
                  limits::kOrientations, "phi steps x domains");
  insist(is_unit(settings.spindle), "the spindle must be a unit vector");
  for (const StructureFactors& table : crystal.tables) {
    double size = 1;
    for (int axis = 0; axis < 3; ++axis) {
      size *= std::max(table.count[axis], 0);
      limits::require(std::abs(1.0 * table.first[axis]), limits::kIndex, "a table's first index");
    }
    insist(size > 0 && size == static_cast<double>(table.amplitudes.size()),
           "a table must have an amplitude for each index of its box");
  }
}

// No phase, in turns, is larger than this times an index's largest component.
double reach_in_cells(const DirectSum& sum) {
  const Structure& structure = sum.structure;
  const Matrix3d fractionalise = fractionalising_matrix(structure);
  Vector3d extent = Vector3d::Zero();
  for (const bb_operator& copy : structure.copies) {
    for (const bb_atom& atom : structure.atoms) {
      const Vector3d position_A =
          matrix_of(copy) * Vector3d(atom.position_A) + Vector3d(copy.shift);
      extent = extent.cwiseMax((fractionalise * position_A).cwiseAbs());
    }
  }
  double reach = 0;
  for (const bb_operator& symmetry : structure.symmetry) {
    reach = std::max(reach, (matrix_of(symmetry).cwiseAbs() * extent).sum() +
                                Vector3d(symmetry.shift).cwiseAbs().sum());
  }
  return reach;
}

}  // namespace

void require_bounded_indices(const bb_crystal& crystal, const Beam& beam) {
  for (const bb_source& source : beam.sources) {
    for (const auto& edge_A : crystal.cell_A)
      limits::require(2 * Vector3d(edge_A).norm() / source.wavelength_A, limits::kIndex,
                      "an index");
  }
}

void require_valid(const Simulation& simulation) {
  check_detector(simulation.detector);
  check_beam(simulation.beam);
  check_crystal(simulation.crystal);
  for (const bb_source& source : simulation.beam.sources)
    insist(source.table < simulation.crystal.tables.size(), "a source's table must exist");
  require_bounded_indices(simulation.crystal.settings, simulation.beam);
  const bb_simulation& settings = simulation.settings;
  insist(std::max(settings.solid_angle_sampling, settings.absorption_sampling) <= BB_FIRST_SAMPLE &&
             settings.polarisation_sampling <= BB_LAST_LIVE_SAMPLE,
         "the samplings must be constants of simulation.h");
  insist(settings.dmin_A >= 0, "dmin_A must not be negative");
}

void require_valid(const Background& background) {
  check_detector(background.detector);
  check_beam(background.beam);
  insist(background.base.empty() || background.base.size() == background.detector.pixel_count(),
         "the base must be empty or have a value for each pixel");
  insist(!background.scatterers.empty(), "there must be a scatterer");
  for (const Scatterer& scatterer : background.scatterers) {
    const std::vector<double>& nodes = scatterer.curve.nodes_per_A;
    insist(nodes.size() >= 2 && nodes.size() == scatterer.curve.amplitudes.size() &&
               std::adjacent_find(nodes.begin(), nodes.end(), std::greater_equal()) == nodes.end(),
           "a scatterer needs two or more increasing nodes, each with an amplitude");
  }
}

void require_valid(const DirectSum& sum) {
  const Structure& structure = sum.structure;
  insist(!structure.atoms.empty() && !structure.copies.empty() && !structure.symmetry.empty() &&
             !sum.indices.empty() && !sum.cell_shifts.empty(),
         "atoms, copies, symmetry, indices and cell_shifts must not be empty");
  limits::require(static_cast<double>(structure.atoms.size()) *
                      static_cast<double>(structure.copies.size()) *
                      static_cast<double>(structure.symmetry.size()),
                  limits::kAtomsInCell, "atoms in the cell");
  for (const bb_atom& atom : structure.atoms)
    insist(atom.species < structure.species.size(), "an atom's species must exist");
  for (const std::uint32_t count : sum.block) insist(count > 0, "block must be above 0");
  const double reach = reach_in_cells(sum);
  for (const FractionalIndex& index : sum.indices)
    limits::require(reach * to_vector(index).cwiseAbs().maxCoeff(), 1 << 19, "a phase in turns");
}

void require_valid(const Frames& frames) {
  const std::uint64_t pixels = check_panel_sizes(frames.layout.panels);
  insist(frames.layout.frame_count > 0 &&
             (frames.reader || frames.pixels.size() == pixels * frames.layout.frame_count),
         "there must be a value for each pixel of one or more frames");
  for (const bb_frame_panel& panel : frames.layout.panels) {
    insist(Vector3d(panel.fast_step_mm).cross(Vector3d(panel.slow_step_mm)).norm() > 0,
           "a panel's steps must span a plane");
    insist(
        panel.least_trusted >= limits::kLeastTrusted && panel.least_trusted <= panel.most_trusted,
        "a trusted range starts at -2^24 or above, and is not empty");
  }
}

void require_valid(const SpotCriteria& criteria) {
  insist(criteria.gain > 0 && criteria.background_sigmas >= 0 && criteria.strong_sigmas >= 0 &&
             criteria.global_threshold >= 0,
         "the gain must be above 0, and no threshold negative");
  insist(criteria.half_width >= 1 && criteria.half_width <= BB_MOST_HALF_WIDTH &&
             criteria.min_count >= 2 && criteria.max_spot_size <= BB_MOST_SPOT_SIZE,
         "half_width, min_count and max_spot_size must be within the limits of spot_finding.h");
}

void require_valid(const SpotFinding& search) {
  require_valid(search.frames);
  require_valid(search.criteria);
}

}  // namespace braggbench
