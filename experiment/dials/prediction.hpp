// Where the reflections of an experiment fall, and what corrects their intensities.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "experiment/dials/expt_file.hpp"
#include "experiment/structure/hkl.hpp"

namespace braggbench::expt {

struct Prediction {
  Miller index{};
  Hit hit;
  Vector3d s1_per_A;
  double d_A = 0;
  // Frame 0 of the experiment covers [0, 1). It is summed from first_frame up to end_frame.
  double z = 0.5;
  std::uint32_t first_frame = 0;
  std::uint32_t end_frame = 1;

  double delta_psi_rad = 0;  // of a still: the turn that brings it onto the Ewald sphere
  double zeta = 0;           // of a sweep: m.(s1 x s0) / |s1 x s0|
  bool is_entering = false;

  double partiality = 1;
  double lorentz_polarisation = 1;
  double efficiency = 1;

  // Multiplies a summed intensity.
  [[nodiscard]] double correction() const {
    return lorentz_polarisation / (efficiency * partiality);
  }
};

// All that hit the detector and are not systematically absent. A sweep's include those that are
// centred up to 30 frames outside it, and those from further out whose tails reach in. No
// reflection's frames pass an excluded image, and one that is centred on such an image has none.
std::vector<Prediction> predict(const Experiment& experiment, std::optional<double> dmin_A);

// A still records r as if it had been turned the shortest way onto the Ewald sphere.
struct TurnOntoSphere {
  double delta_psi_rad = 0;
  Vector3d s1_per_A;
};
TurnOntoSphere turn_onto_sphere(const Vector3d& s0_per_A, const Vector3d& r_per_A);

// Such a spot wanders over the detector while it is lit, and its rocking curve is no Gaussian.
bool is_near_axis(const Prediction& of_sweep);

// The share of a rocking curve, centred on z, that the frames from z0 up to z1 record.
double recorded_fraction(const Scan& scan, double zeta, double z, double z0, double z1);

// The largest |r| anywhere on the detector.
double reach_per_A(const Experiment& experiment);

// The indices of what is recorded at a point of a panel, at the moment z.
Vector3d fractional_index(const Experiment& experiment, std::uint32_t panel,
                          const Vector2d& point_px, double z);

}  // namespace braggbench::expt
