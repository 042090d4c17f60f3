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

// Calls take(n, still, worker) for each sound one of these stills, where n is its place among them.
// A GPU searches many at once if it can decode them. Such a still's frames then have no reader.
using TakeStill = std::function<void(std::size_t, SpottedFrames, Crew::Worker&)>;
void search_stills(Crew& crew, std::span<const std::size_t> numbers, const SpotCriteria& criteria,
                   const TakeStill& take);

// Calls visit(numbers) for the stills among the captures [first, end), some hundreds at a time.
void for_each_lot_of_stills(const expt::Captures& captures, std::size_t first, std::size_t end,
                            const std::function<void(const std::vector<std::size_t>&)>& visit);

void require_valid(const SpotOptions& options);

}  // namespace braggbench
