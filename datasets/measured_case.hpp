// The frames and predictions of a case that names a DIALS experiment list.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "experiment/dials/recording.hpp"
#include "model/integration.hpp"
#include "support/input_context.hpp"

namespace braggbench {

// The list must describe one sweep, or stills from one detector. Widths that it lacks are estimated
// from the spots that meet `criteria`. All frames are held, so that a timing holds no decoding.
Integration read_measured_case(const std::string& expt_file, const SpotCriteria& criteria,
                               InputContext& context);

// Reports outside data that this machine lacks as such. Call it before the frames are opened.
void require_case_images(const std::string& expt_file, const expt::Recording& recording,
                         const InputContext& context);

// All frames of a recording. They become part of the case's hash.
std::vector<std::int32_t> read_case_pixels(const FrameLayout& layout, const FrameReader& reader,
                                           InputContext& context);

}  // namespace braggbench
