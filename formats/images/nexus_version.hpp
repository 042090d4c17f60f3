// How our own NeXus files are marked, and where they keep their image.
#pragma once

#include <cstdint>

namespace braggbench {

inline constexpr std::int32_t kNexusFormatVersion = 1;
inline constexpr const char* kNexusVersionAttribute = "braggbench_format_version";
inline constexpr const char* kNexusImagePath = "/entry/data/data";

}  // namespace braggbench
