#include "api/captures/given_spots.hpp"

#include "api/logging.hpp"
#include "experiment/dials/outputs/spot_tables.hpp"

namespace braggbench {
namespace {

// Whether its 3 x 3 pixels have more counts than those of four places round it.
bool stands_out(const expt::Spot& spot, const bb_frame_panel& panel,
                std::span<const std::int32_t> pixels) {
  const auto counts_at = [&](int right, int down) {
    double counts = 0;
    for (int n = 0; n < 9; ++n) {
      const auto [row, column] = std::div(n, 3);
      const auto x = static_cast<std::uint64_t>(
          std::clamp(spot.point_px.x() + right + column - 1, 0.0, panel.fast_count - 1.0));
      const auto y = static_cast<std::uint64_t>(
          std::clamp(spot.point_px.y() + down + row - 1, 0.0, panel.slow_count - 1.0));
      counts += std::max(pixels[panel.first_pixel + y * panel.fast_count + x], 0);
    }
    return counts;
  };
  constexpr int kApartPx = 8;
  return counts_at(0, 0) > std::max({counts_at(-kApartPx, 0), counts_at(kApartPx, 0),
                                     counts_at(0, -kApartPx), counts_at(0, kApartPx)});
}

// Of the frame with the strongest spot. By chance one in five would stand out.
bool shows_its_spots(const expt::Spotted& spotted, const std::shared_ptr<expt::FrameCache>& cache) {
  const expt::Experiment& experiment = spotted.capture.experiment;
  const double z =
      std::clamp(std::floor(std::ranges::max(spotted.spots, {}, &expt::Spot::counts).z), 0.0,
                 static_cast<double>(experiment.images.size() - 1));
  std::vector<std::int32_t> pixels;
  expt::RecordedFrames frames;
  try {
    frames = expt::open_frames(
        {{experiment.images[static_cast<std::size_t>(z)]}, {{&experiment, 0}}}, {}, cache);
    pixels = expt::read_all(frames.layout, frames.reader);
  } catch (const InputError&) {
    return true;  // its spots need no pixels
  }
  int balance = 0;
  for (const expt::Spot& spot : spotted.spots) {
    if (std::floor(spot.z) == z)
      balance += stands_out(spot, frames.layout.panels[spot.panel], pixels) ? 1 : -1;
  }
  return balance >= 0;
}

}  // namespace

GivenSpots::GivenSpots(const InputFile& file, const expt::Captures& captures, const Log& log)
    : table_(read_refl(file)), rows_(captures.size()) {
  if (table_.row_count == 0) return;
  const std::vector<std::optional<std::size_t>> holders =
      expt::holders_of(table_, table_.values<refl::Triple>("xyzobs.px.value"), captures);
  std::uint64_t strays = 0;
  for (std::uint64_t row = 0; row < holders.size(); ++row) {
    if (const std::optional<std::size_t> holder = holders[row]) {
      rows_[*holder].push_back(row);
    } else {
      ++strays;
    }
  }
  if (strays == holders.size())
    reject("{} holds the spots of other experiments: none of its ids and identifiers is theirs",
           table_.source);
  if (strays > 0)
    tell(log, fmt::format("warning: {} spots of {} belong to none of the experiments", strays,
                          table_.source));
}

std::optional<expt::Spotted> GivenSpots::spotted(Crew& crew, std::size_t number,
                                                 Crew::Worker& worker) const {
  expt::Capture capture;
  try {
    capture = crew.captures().at(number, *worker.cache);
  } catch (const InputError& error) {
    crew.skip(error.what());
    return {};
  }
  crew.note_reading();
  if (rows_[number].empty()) return {{std::move(capture), {}, {}}};
  ReflTable own;
  own.append(table_, rows_[number]);
  return expt::spotted_from(std::move(capture), std::move(own));
}

void GivenSpots::require_on_frames(Crew& crew) const {
  constexpr std::size_t kLeastSpots = 8;
  const auto has_spots = [](const std::vector<std::uint64_t>& rows) {
    return rows.size() >= kLeastSpots;
  };
  const auto first = std::ranges::find_if(rows_, has_spots);
  if (first == rows_.end()) return;
  const auto last = std::find_if(rows_.rbegin(), rows_.rend(), has_spots).base() - 1;
  for (const auto rows : {first, last}) {
    const std::optional<expt::Spotted> one = spotted(crew, rows - rows_.begin(), crew.leader());
    if (!one || shows_its_spots(*one, crew.leader().cache)) continue;
    reject(
        "{} does not show the spots that {} has for experiment {}; give that table with its own "
        ".expt file",
        one->capture.experiment.images[0].file.string(), table_.source, one->capture.id);
  }
}

}  // namespace braggbench
