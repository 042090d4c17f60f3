// DIALS's experiment lists. docs/experiment-lists.md says what is read and what is refused.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "datasets/expt_imageset.hpp"
#include "datasets/expt_panel.hpp"
#include "datasets/input_context.hpp"

namespace braggbench::expt {

struct Beam {
  Vector3d s0_per_A;  // along the beam, of length 1 / wavelength
  Vector3d polarization_normal;
  double polarization_fraction = 0;
};

struct Crystal {
  Matrix3d direct_A;  // rows a, b, c; on the goniometer with its scan axis at 0
  std::string hall_symbol;
  // Of a still.
  double half_mosaicity_rad = 0;
  double domain_size_A = 0;
};

struct Scan {
  Vector3d axis;  // m, a unit vector
  double start_rad = 0;
  double step_rad = 0;           // never 0
  std::int64_t first_image = 1;  // the number of frame 0
  double sigma_m_rad = 0;        // the width of the rocking curve

  [[nodiscard]] double angle_rad(double z) const { return start_rad + z * step_rad; }
};

// One lattice, on one still or on the frames of one sweep.
struct Experiment {
  std::uint32_t lattice = 0;  // its position in the file's list
  Beam beam;
  std::shared_ptr<const Detector> detector;  // shared as in the file
  Crystal crystal;
  std::optional<Scan> scan;
  std::vector<Image> images;
};

// These replace the file's values, which one that has only been indexed lacks.
struct SpotWidths {
  std::optional<double> sigma_m_deg;
  std::optional<double> half_mosaicity_deg;
  std::optional<double> domain_size_A;
};

// Those with a crystal, of which there is at least one. No image is opened.
std::vector<Experiment> read_experiments(const InputFile& file, const SpotWidths& widths,
                                         InputContext& context);

}  // namespace braggbench::expt
