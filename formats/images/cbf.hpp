// CBF frames. The panels are the sections that _array_structure_list_section cuts from the arrays,
// or else the arrays themselves.
#pragma once

#include <string>
#include <string_view>

#include "formats/images/frame_source.hpp"

namespace braggbench {

bool is_cbf(std::string_view content);
FrameSource open_cbf(std::string content);

}  // namespace braggbench
