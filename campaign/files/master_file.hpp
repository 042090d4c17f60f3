// The NeXus file that presents all parts of a finished campaign as one series of stills.
#pragma once

#include <filesystem>

#include "campaign/files/part_file.hpp"
#include "campaign/pulses.hpp"

namespace braggbench {

struct MasterContents {
  const SerialExperiment& experiment;
  std::uint64_t seed;
  ImageRanges parts;  // from image 0, without gaps
  const PartStandard& standard;

  [[nodiscard]] bool has_images() const { return standard.detector != nullptr; }
};

// The parts lie beside it. Its memory does not grow with the number of images.
void write_master_file(const std::filesystem::path& path, const MasterContents& contents);

}  // namespace braggbench
