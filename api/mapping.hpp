// From frames to a reciprocal map and its transform, on a working port.
#pragma once

#include <string>

#include "model/reciprocal_map.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

struct MappedFrames {
  ReciprocalGrid map;
  PattersonGrid transform;
  std::string note;  // says so if the port declined the transform, and which one made it
};

// If the port offers buffers, the transform reads the map where it is on the device.
MappedFrames map_frames(const WorkingPort& port, const ReciprocalMapProblem& problem);

}  // namespace braggbench
