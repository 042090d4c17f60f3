// Finds the spots of stills and sweeps with a crew.
#pragma once

#include "api/captures/crew.hpp"

namespace braggbench {

// A capture with its spots, and its frames while the worker has them.
struct SpottedFrames {
  expt::Spotted spotted;
  expt::RecordedFrames frames;
  FoundSpots found;
};

// Nothing if it is damaged, and has been skipped.
std::optional<SpottedFrames> search_capture(Crew& crew, std::size_t number,
                                            const SpotCriteria& criteria, Crew::Worker& worker);

// Calls take(n, searched, worker) for each sound capture of a lot, where n is its place in the lot.
// The frames of a still that a GPU has decoded have no reader.
using TakeCapture = std::function<void(std::size_t, SpottedFrames, Crew::Worker&)>;
using SearchLot = std::function<void(const TakeCapture& take)>;
using VisitLot = std::function<void(const std::vector<std::size_t>& numbers, const SearchLot&)>;

// Visits the stills among the captures [first, end), some hundreds at a time. A GPU that can decode
// them searches the next lot meanwhile. Without criteria no lot may be searched.
void for_each_lot_of_stills(Crew& crew, std::size_t first, std::size_t end,
                            const SpotCriteria* criteria, const VisitLot& visit);

void require_valid(const SpotOptions& options);

}  // namespace braggbench
