// DIALS's experiment lists. docs/frames.md says what is read and what is refused.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "experiment/dials/expt_imageset.hpp"
#include "experiment/dials/expt_panel.hpp"
#include "model/integration.hpp"
#include "support/input_context.hpp"

namespace braggbench::expt {

struct Beam {
  Vector3d s0_per_A;  // along the beam, of length 1 / wavelength
  Vector3d polarization_normal;
  double polarization_fraction = 0;
  bool is_x_ray = true;  // else electrons or neutrons, which have no polarisation factor
};

struct Crystal {
  Matrix3d direct_A;  // rows a, b, c; on the goniometer with its scan axis at 0
  std::string hall_symbol;
  // Of a still. What the list lacks is NaN, until experiment/dials/widths/spot_widths.hpp has
  // estimated it.
  double half_mosaicity_rad = NAN;
  double domain_size_A = NAN;
};

// The crystal, the beam and the rotation axis at one moment, in the laboratory.
struct Pose {
  Matrix3d direct_A;  // rows a, b, c
  Vector3d s0_per_A;
  Vector3d axis;
};

// From `first` up to, but without, `end`.
struct FrameRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

// Small domains make the rocking width grow with d: sigma^2 = mosaic^2 + (d node)^2.
struct WidthByResolution {
  double mosaic_rad = 0;
  double node_per_A = 0;

  [[nodiscard]] double sigma_rad(double d_A) const {
    return std::hypot(mosaic_rad, d_A * node_per_A);
  }
};

struct Scan {
  Vector3d axis;  // m, a unit vector
  double start_rad = 0;
  double step_rad = 0;           // never 0
  std::int64_t first_image = 1;  // the number of frame 0
  // The width of the rocking curve, or its mean. NaN if the list has none, until it is estimated.
  double sigma_m_rad = NAN;
  // If estimated, it replaces sigma_m, but the frames that a profile asks for are still summed.
  std::optional<WidthByResolution> width_by_resolution{};
  bool has_profile = false;
  // Each of these is empty unless the list has it.
  std::vector<double> sigma_m_by_frame_rad{};
  std::vector<Pose> points{};  // where each frame starts and the last ends, with the scan axis at 0
  std::vector<FrameRange> valid_ranges{};  // in order, with excluded images between them

  [[nodiscard]] double sigma_m_rad_at(double z) const;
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

  // At the moment z. It is linear between a scan's points, and only turns beyond them.
  [[nodiscard]] Pose pose_at(double z) const;
  // The frames that are not excluded: all, unless the scan says otherwise.
  [[nodiscard]] std::vector<FrameRange> valid_ranges() const;
};

// Those with a crystal, of which there is at least one. No image is opened.
std::vector<Experiment> read_experiments(const InputFile& file, const SpotWidths& widths,
                                         InputContext& context);
// The same, for a list that need not name any images.
std::vector<Experiment> read_without_images(const InputFile& file, InputContext& context);
// All of a list, with static models, and with the unit matrix in the place of each crystal's axes.
// One that does not rotate may have many images.
std::vector<Experiment> read_without_crystals(const InputFile& file, InputContext& context);

}  // namespace braggbench::expt
