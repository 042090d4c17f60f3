// Solves one problem of frames or spots on a port, and refuses an answer that holds no numbers.
#pragma once

#include "api/braggbench.hpp"
#include "experiment/dials/recorded_frames.hpp"
#include "model/reciprocal_map.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

// Those of our variants that have kDecodesChunks.
bool decodes_chunks(const WorkingPort& port);

// With their chunks, if the port decodes them.
inline Frames streamed_for(const WorkingPort& port, const expt::RecordedFrames& frames) {
  const bool wants_chunks = frames.chunks && decodes_chunks(port);
  return {.layout = frames.layout,
          .reader = frames.reader,
          .chunks = wants_chunks ? frames.chunks() : std::nullopt};
}

// All throw the error of a frame's reader, if that is why they failed.
// `pixels`, if given, stand in for those of the frames.
FoundSpots find_spots(const WorkingPort& port, const SpotFinding& search,
                      const std::int32_t* pixels = nullptr);
std::vector<bb_reflection> integrate(const WorkingPort& port, const Integration& integration,
                                     const std::int32_t* pixels = nullptr);
// For each frame, the axes of its lattices, matched to those of the problem's cell.
std::vector<std::vector<CellAxes>> find_lattices(const WorkingPort& port, const Indexing& problem);
// If the port offers buffers, the transform reads the map where it is on the device. If the port
// declines the transform, a CPU port makes it, and the log is told so.
MappedFrames map_frames(const WorkingPort& port, const ReciprocalMap& problem, const Log& log = {});

}  // namespace braggbench
