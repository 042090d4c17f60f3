// Generated frames: where their panels and spots lie, what is true of each spot, and their pixels.
#pragma once

#include <cstdint>
#include <vector>

#include "datasets/frame_recipe.hpp"
#include "model/frames.hpp"
#include "model/integration.h"

namespace braggbench {

// Panels fill a square grid round the beam, each turned a quarter further than the one before.
FrameLayout generate_layout(const FrameRecipe& recipe);

// The point (x, y) of a panel, as seen along the beam.
PlanePoint on_plane(const bb_frame_panel& panel, double x, double y);
// From the beam to the farthest corner.
double detector_radius(const FrameLayout& layout);

// A normal distribution along one axis of pixels or frames.
struct Profile {
  double centre = 0;
  double sigma = 1;

  [[nodiscard]] double share_between(double from, double to) const;
};

struct GeneratedSpot {
  bb_prediction prediction;
  Profile x, y, z;
  double photons;          // expected, in the whole of it
  double correlation = 0;  // of x and y

  [[nodiscard]] Profile x_in_row(std::uint32_t row) const;

  // What a perfect summation over the predicted frames gives on average.
  [[nodiscard]] double recorded_photons() const {
    return photons * z.share_between(prediction.first_frame, prediction.end_frame);
  }
};

// Ordered by first frame. A lattice is a turned and jittered square net, with Wilson's intensities.
std::vector<GeneratedSpot> generate_spots(const FrameRecipe& recipe, const FrameLayout& layout);

inline std::uint32_t lattice_count(const FrameRecipe& recipe) {
  return recipe.lattices.count * (recipe.is_sweep ? 1 : recipe.frame_count);
}

// All frames, one after the other. They do not depend on the number of threads.
std::vector<std::int32_t> generate_pixels(const FrameRecipe& recipe, const FrameLayout& layout,
                                          const std::vector<GeneratedSpot>& spots);

}  // namespace braggbench
