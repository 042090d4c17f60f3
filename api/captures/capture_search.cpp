#include "api/captures/capture_search.hpp"

#include "api/captures/frame_batches.hpp"
#include "api/logging.hpp"
#include "api/solving.hpp"
#include "experiment/dials/outputs/spot_tables.hpp"
#include "experiment/rules.hpp"
#include "support/parallel.hpp"

namespace braggbench {
namespace {

SpottedFrames with_table(expt::Capture capture, expt::RecordedFrames frames, FoundSpots found) {
  ReflTable table = expt::strong_table(capture, frames.layout, found, frames.unit.gain);
  return {expt::spotted_from(std::move(capture), std::move(table)), std::move(frames),
          std::move(found)};
}

struct BatchedStill {
  std::optional<expt::Capture> capture;
  std::optional<FrameSpots> spots;
  expt::RecordedFrames frames;  // only the layout and the unit
};

// Stills that each have a file would otherwise be opened twice.
bool starts_in_long_file(Crew& crew, std::span<const std::size_t> numbers) {
  expt::FrameCache& cache = *crew.leader().cache;
  try {
    return cache.open(crew.captures().at(numbers.front(), cache).experiment.images[0].file)
               .frame_count() > 1;
  } catch (const InputError&) {
    return false;
  }
}

// Of stills that are read alike. It leaves them as they are if their file has no chunks for a GPU.
void search_together(Crew& crew, std::span<BatchedStill> stills, const SpotCriteria& criteria) {
  const Crew::Worker& leader = crew.leader();
  std::vector<std::uint32_t> in_file;
  for (const BatchedStill& still : stills)
    in_file.push_back(still.capture.value().experiment.images[0].frame);
  const expt::Experiment& first = stills.front().capture.value().experiment;
  expt::RecordedFrames opened;
  try {
    // To open frames that are not whole numbers is to read them all, so one is tried first.
    if (!open_stills(first, {in_file.front()}, leader.cache).chunks) return;
    opened = open_stills(first, in_file, leader.cache);
  } catch (const InputError&) {
    return;  // it is reported for each still
  }
  Frames frames = streamed_for(*leader.port, opened);
  if (!frames.chunks) return;
  frames.reader = cancellable(frames.reader, crew.log());
  frames.chunks = cancellable(frames.chunks, crew.log());
  std::vector<FrameSpots> found;
  crew.with_port_for_batches([&](const WorkingPort& port) {
    found = spots_by_frame(port, frames, opened.unit, opened.unit.for_kernels(criteria));
  });
  for (std::size_t n = 0; n < stills.size(); ++n) {
    stills[n].spots = std::move(found[n]);
    stills[n].frames = {{opened.layout.panels}, {}, opened.unit};
  }
}

std::vector<BatchedStill> search_in_batches(Crew& crew, std::span<const std::size_t> numbers,
                                            const SpotCriteria& criteria) {
  std::vector<BatchedStill> stills(numbers.size());
  if (numbers.size() < 2 || !starts_in_long_file(crew, numbers)) return stills;
  in_parallel(
      numbers.size(), 64,
      [&](std::uint64_t n, std::size_t /*worker*/) {
        try {
          stills[n].capture = crew.captures().at(numbers[n], *crew.leader().cache);
        } catch (const InputError& error) {
          crew.skip(error.what());
        }
      },
      crew.threads());
  for (auto first = stills.begin(); first != stills.end();) {
    const auto end = std::find_if(first + 1, stills.end(), [&](const BatchedStill& next) {
      return !first->capture || !next.capture ||
             !are_read_alike(first->capture->experiment, next.capture->experiment);
    });
    if (end - first > 1) search_together(crew, {first, end}, criteria);
    first = end;
  }
  return stills;
}

std::optional<SpottedFrames> finish_search(Crew& crew, std::size_t number, BatchedStill still,
                                           const SpotCriteria& criteria, Crew::Worker& worker) {
  if (!still.capture || !still.spots) return search_capture(crew, number, criteria, worker);
  if (!still.spots->damage.empty()) {
    crew.skip(still.spots->damage);
    return {};
  }
  crew.note_reading();
  worker.cache->adopt_file_of(*crew.leader().cache);
  return with_table(*std::move(still.capture), std::move(still.frames),
                    std::move(still.spots->found));
}

}  // namespace

std::optional<SpottedFrames> search_capture(Crew& crew, std::size_t number,
                                            const SpotCriteria& criteria, Crew::Worker& worker) {
  try {
    expt::Capture capture = crew.captures().at(number, *worker.cache);
    expt::RecordedFrames frames = crew.frames_of(capture, worker);
    FoundSpots found = crew.spots_on(frames, criteria, worker);
    return with_table(std::move(capture), std::move(frames), std::move(found));
  } catch (const InputError& error) {
    crew.skip(error.what());
    return {};
  }
}

void for_each_lot_of_stills(Crew& crew, std::size_t first, std::size_t end,
                            const SpotCriteria* criteria, const VisitLot& visit) {
  using Lot = std::vector<std::size_t>;
  const auto next_lot = [&] {
    constexpr std::size_t kStillsAtOnce = 256;
    Lot lot;
    for (; first < end && lot.size() < kStillsAtOnce; ++first) {
      if (!crew.captures().is_sweep(first)) lot.push_back(first);
    }
    return lot;
  };
  const bool is_batched = criteria != nullptr && decodes_chunks(*crew.leader().port);
  const auto start = [&](const Lot& lot) {
    const bool is_ahead = is_batched && allows_several_contexts(*crew.leader().port);
    return std::async(is_ahead ? std::launch::async : std::launch::deferred, [&, lot] {
      return is_batched ? search_in_batches(crew, lot, *criteria)
                        : std::vector<BatchedStill>(lot.size());
    });
  };
  // While the GPU has one lot, the headers of the next are read.
  constexpr std::size_t kLotsAhead = 2;
  std::deque<std::pair<Lot, std::future<std::vector<BatchedStill>>>> coming;
  for (;;) {
    while (coming.size() <= kLotsAhead && first < end) {
      if (const Lot lot = next_lot(); !lot.empty()) coming.emplace_back(lot, start(lot));
    }
    if (coming.empty()) return;
    const Lot lot = std::move(coming.front().first);
    std::vector<BatchedStill> batched = coming.front().second.get();
    coming.pop_front();
    visit(lot, [&](const TakeCapture& take) {
      crew.each(lot.size(), [&](std::size_t n, Crew::Worker& worker) {
        if (auto still = finish_search(crew, lot[n], std::move(batched[n]), *criteria, worker))
          take(n, *std::move(still), worker);
      });
    });
  }
}

void require_valid(const SpotOptions& options) {
  require_positive(options.gain, "gain");
  if (options.criteria.min_spot_size > options.criteria.max_spot_size)
    reject("--min-spot-size is above --max-spot-size, {}", options.criteria.max_spot_size);
  require_valid(options.criteria);
}

}  // namespace braggbench
