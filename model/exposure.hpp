// One image as a whole: its spots, its background, and what a file says of it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/background.hpp"
#include "model/simulation.hpp"

namespace braggbench {

// What image headers say beyond the detector's panels.
struct ExposureFacts {
  std::array<double, 3> beam{};
  std::array<double, 3> polar_axis{};
  std::array<double, 3> spindle{};
  double wavelength_A = 0;
  double distance_m = 0;                  // along the beam
  std::array<double, 2> beam_centre_m{};  // X and Y, as the convention means them
  double two_theta_rad = 0;
  double phi_rad = 0;
  double oscillation_rad = 0;
  double sensor_thickness_m = 0;
  double slow_side_m = 0;  // as given, which need not be a whole number of pixels
};

// It has spots, a background or both.
struct Exposure {
  ExposureFacts facts;
  Detector detector;  // the spots and the background have the same panels and mask
  std::optional<Simulation> spots;
  std::optional<Background> background;
  std::vector<std::string> shortcuts;  // of its model that change the image, as sentences
};

}  // namespace braggbench
