#include "api/captures/capture_search.hpp"

#include "api/captures/frame_batches.hpp"
#include "api/logging.hpp"
#include "api/solving.hpp"
#include "experiment/dials/outputs/spot_tables.hpp"
#include "experiment/rules.hpp"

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
  std::vector<FrameSpots> found =
      spots_by_frame(*leader.port, frames, opened.unit, opened.unit.for_kernels(criteria));
  for (std::size_t n = 0; n < stills.size(); ++n) {
    stills[n].spots = std::move(found[n]);
    stills[n].frames = {{opened.layout.panels}, {}, opened.unit};
  }
}

std::vector<BatchedStill> search_in_batches(Crew& crew, std::span<const std::size_t> numbers,
                                            const SpotCriteria& criteria) {
  std::vector<BatchedStill> stills(numbers.size());
  if (numbers.size() < 2 || crew.leader().port->session().port().processor != BB_GPU ||
      !starts_in_long_file(crew, numbers))
    return stills;
  crew.each(numbers.size(), [&](std::size_t n, Crew::Worker& worker) {
    try {
      stills[n].capture = crew.captures().at(numbers[n], *worker.cache);
    } catch (const InputError& error) {
      crew.skip(error.what());
    }
  });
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

void search_stills(Crew& crew, std::span<const std::size_t> numbers, const SpotCriteria& criteria,
                   const TakeStill& take) {
  std::vector<BatchedStill> batched = search_in_batches(crew, numbers, criteria);
  crew.each(numbers.size(), [&](std::size_t n, Crew::Worker& worker) {
    BatchedStill still = std::move(batched[n]);
    if (!still.capture || !still.spots) {
      if (auto searched = search_capture(crew, numbers[n], criteria, worker))
        take(n, *std::move(searched), worker);
    } else if (still.spots->damage.empty()) {
      crew.note_reading();
      take(n,
           with_table(*std::move(still.capture), std::move(still.frames),
                      std::move(still.spots->found)),
           worker);
    } else {
      crew.skip(still.spots->damage);
    }
  });
}

void for_each_lot_of_stills(const expt::Captures& captures, std::size_t first, std::size_t end,
                            const std::function<void(const std::vector<std::size_t>&)>& visit) {
  constexpr std::size_t kStillsAtOnce = 512;
  std::vector<std::size_t> lot;
  for (std::size_t number = first; number < end; ++number) {
    if (!captures.is_sweep(number)) lot.push_back(number);
    if (lot.size() == kStillsAtOnce) visit(std::exchange(lot, {}));
  }
  if (!lot.empty()) visit(lot);
}

void require_valid(const SpotOptions& options) {
  require_positive(options.gain, "gain");
  if (options.criteria.min_spot_size > options.criteria.max_spot_size)
    reject("--min-spot-size is above --max-spot-size, {}", options.criteria.max_spot_size);
  require_valid(options.criteria);
}

}  // namespace braggbench
