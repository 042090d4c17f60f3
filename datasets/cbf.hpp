// CBF frames. One byte-offset array, which is what detectors write, is decoded here; all else goes
// to CBFlib.
#pragma once

#include <string>
#include <string_view>

#include "datasets/frame_source.hpp"

namespace braggbench {

bool is_cbf(std::string_view content);
FrameSource open_cbf(std::string content);

}  // namespace braggbench
