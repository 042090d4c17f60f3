// The frames of an HDF5 file, with what NeXus says of their modules, mask and saturation.
#pragma once

#include <filesystem>

#include "formats/images/frame_source.hpp"

namespace braggbench {

FrameSource open_nexus_frames(const std::filesystem::path& path);

}  // namespace braggbench
