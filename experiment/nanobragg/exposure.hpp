// Turns a recipe into problems. Here a model becomes plain data: kernels never see its name.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "experiment/nanobragg/recipe.hpp"
#include "model/background.hpp"
#include "model/simulation.hpp"

namespace braggbench {

// What image headers say beyond the detector's panels.
struct ExposureFacts {
  Triple beam{};
  Triple polar_axis{};
  Triple spindle{};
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
  Detector detector;
  std::optional<Simulation> spots;
  std::optional<Background> background;
  std::vector<std::string> shortcuts;  // of its model that change the image, as sentences
};

Exposure build_exposure(Recipe recipe, InputContext& context);

}  // namespace braggbench
