// Where the panels of an experiment lie in the frames of a file.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "experiment/dials/expt_imageset.hpp"
#include "experiment/dials/expt_panel.hpp"
#include "formats/images/frame_file.hpp"

namespace braggbench::expt {

// Fills `pixels` with one panel after the other, after the file's own masks. `file` is that of
// `image`. It refuses a frame that contradicts the panels.
void read_panels(const FrameFile& file, const Image& image, const std::vector<Panel>& panels,
                 std::span<std::int32_t> pixels);

// Whether the file stores one panel after the other. It refuses as `read_panels` does.
bool needs_no_cutting(const FrameFile& file, const Image& image, const std::vector<Panel>& panels);

}  // namespace braggbench::expt
