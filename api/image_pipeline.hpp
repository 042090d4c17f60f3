// Spots, background and noise in a row, with the image staying on the port's device between them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/background.hpp"
#include "model/noise.hpp"
#include "model/simulation.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

// There must be spots, a background or both.
struct ImageStages {
  const SimulationProblem* spots = nullptr;
  BackgroundProblem* background = nullptr;
  std::optional<NoiseStream> noise;
};

struct RenderedImage {
  std::vector<double> photons;
  std::vector<std::uint32_t> counts;  // empty without noise
};

// A port without buffers gets its inputs through the host, and the reference stands in for a
// kernel that the port lacks.
RenderedImage render_image(const WorkingPort& port, const ImageStages& stages);

}  // namespace braggbench
