// An image with its geometry, as NeXus (NXmx). docs/files.md gives the layout.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "experiment/nanobragg/exposure.hpp"

namespace braggbench {

inline constexpr std::int32_t kNexusFormatVersion = 1;
inline constexpr const char* kNexusVersionAttribute = "braggbench_format_version";
inline constexpr const char* kNexusImagePath = "/entry/data/data";

// NXmx has only flat modules, so a reader would misplace the pixels of a curved detector.
void require_flat_for_nexus(const Detector& detector);

std::string encode_nexus(const ExposureFacts& facts, const Detector& detector,
                         std::span<const double> photons);
std::string encode_nexus(const ExposureFacts& facts, const Detector& detector,
                         std::span<const std::uint32_t> counts);

}  // namespace braggbench
