// The pixels of a recording, as the kernels want them: by panel, masked, and less any pedestal.
#pragma once

#include <cstdint>
#include <vector>

#include "datasets/recording.hpp"
#include "model/frames.hpp"

namespace braggbench::expt {

FrameLayout layout_of(const Recording& recording);

// It keeps no frame, and needs nothing of `recording` afterwards. It throws an InputError for a
// damaged frame, and for one whose size contradicts the detector.
FrameReader reader_of(const Recording& recording);

// One frame after the other.
std::vector<std::int32_t> read_all(const FrameLayout& layout, const FrameReader& reader);

}  // namespace braggbench::expt
