// An image with its geometry, as NeXus (NXmx). docs/files.md gives the layout.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "experiment/nanobragg/exposure.hpp"
#include "formats/images/nexus_version.hpp"

namespace braggbench {

// NXmx has only flat modules, so a reader would misplace the pixels of a curved detector.
void require_flat_for_nexus(const Detector& detector);

std::string encode_nexus(const ExposureFacts& facts, const Detector& detector,
                         std::span<const double> photons);
std::string encode_nexus(const ExposureFacts& facts, const Detector& detector,
                         std::span<const std::uint32_t> counts);

}  // namespace braggbench
