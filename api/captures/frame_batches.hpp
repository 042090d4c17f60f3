// Searches many frames for spots in one run of the kernel, which keeps a GPU busy.
#pragma once

#include "experiment/dials/recorded_frames.hpp"
#include "model/spot_finding.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

// The port interface does not promise that two contexts may work at once.
bool allows_several_contexts(const WorkingPort& port);
// Any other port does best with a frame and a context for each thread.
bool prefers_batches(const WorkingPort& port);

// Whether two stills are in one file, with the same masks, gains and sizes.
bool are_read_alike(const expt::Experiment& one, const expt::Experiment& other);
// Of stills that are read alike.
expt::RecordedFrames open_stills(const expt::Experiment& first,
                                 const std::vector<std::uint32_t>& frames_in_file,
                                 std::shared_ptr<expt::FrameCache> cache);

struct FrameSpots {
  FoundSpots found;    // as on a lone still, and in the frames' unit
  std::string damage;  // empty if the frame was read
};

// Each frame on its own, also that of a sweep. The criteria are the kernel's.
std::vector<FrameSpots> spots_by_frame(const WorkingPort& port, const Frames& frames,
                                       const expt::PixelUnit& unit, const SpotCriteria& criteria);

}  // namespace braggbench
