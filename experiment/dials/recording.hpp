// Measured frames with the lattices on them, and the reflections that those predict.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "experiment/dials/prediction.hpp"

namespace braggbench::expt {

struct Lattice {
  const Experiment* experiment = nullptr;
  std::uint32_t first_frame = 0;  // of the recording, for the experiment's frame 0
};

// What one run of a kernel takes: a sweep, or stills from one detector.
struct Recording {
  std::vector<Image> images;
  std::vector<Lattice> lattices;

  // Other lattices have panels of the same sizes, which refinement may have moved a little.
  [[nodiscard]] const Detector& detector() const { return *lattices.front().experiment->detector; }
  [[nodiscard]] bool is_sweep() const { return lattices.front().experiment->scan.has_value(); }
};

// Lattices on the same images are integrated together, so that they keep clear of each other.
// The result points into `experiments`.
std::vector<Recording> group_by_images(const std::vector<Experiment>& experiments);

// For each frame, whether every lattice excludes it. Such an image is never opened.
std::vector<bool> excluded_frames(const Recording& recording);
std::vector<Image> images_to_read(const Recording& recording);
void require_images_exist(const std::string& expt_file, const Recording& recording);

struct Predictions {
  std::vector<Prediction> reflections;
  std::vector<bb_prediction> for_kernel;  // the same, in the recording's frames and lattices
};

Predictions predict(const Recording& recording, std::optional<double> dmin_A);

}  // namespace braggbench::expt
