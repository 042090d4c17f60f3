// The mean of the pixels round many predictions, in which their spots' common shape shows.
#pragma once

#include <cstdint>

#include "reference/territories.hpp"
#include "reference/ties.hpp"

namespace braggbench::reference {

// How a stack lies on the detector: as the laboratory does, or turning about the beam with each
// prediction, which lines up radial streaks and arcs.
enum class Orientation : std::uint8_t { upright, turned };

// Takes an offset in a stack to one in pixels.
Eigen::Matrix2d stack_axes(const FramePanel& panel, const bb_prediction& prediction,
                           Orientation orientation, Ties& ties);

// One prediction on one frame.
struct Window {
  const bb_prediction& prediction;
  const Territory& territory;
  FramePanel panel;
  const FramePixels& pixels;
  double gain;
};

struct Stack {
  static constexpr int kSize = 2 * kWindowReach + 1;

  // The bin at the offset (x, y) is the element (y + kWindowReach, x + kWindowReach).
  Eigen::ArrayXXd sums = Eigen::ArrayXXd::Zero(kSize, kSize);
  Eigen::ArrayXXd counts = Eigen::ArrayXXd::Zero(kSize, kSize);
  // Sums over the windows.
  double windows = 0;
  double variance = 0;  // of a background pixel, as it was scaled
  double peak_photons = 0;
  Ties ties;

  // Returns false, and adds nothing, if the window has too few pixels of its own.
  bool add(const Window& window, Orientation orientation);
  Stack& operator+=(const Stack& other);
};

}  // namespace braggbench::reference
