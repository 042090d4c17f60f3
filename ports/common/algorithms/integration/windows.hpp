// The pixels round one prediction on one frame, with the level and scale at which they are stacked.
#pragma once

#include <cfloat>
#include <cstdint>

#include "ports/common/algorithms/integration/stacks.hpp"

namespace braggbench::ports {

// What StackWindows needs of a window.
struct alignas(16) Window {
  const std::int32_t* pixels;  // of its frame
  std::uint32_t last_element;
  std::uint32_t
      centre;  // the element of its centre pixel, which wraps round if that is off the frame
  int width;
  std::int32_t least_trusted;
  std::int32_t most_trusted;
  std::uint32_t next;  // in its cell's list
  int within_x;        // the prediction in its pixel, in StackAxes' steps
  int within_y;
  StackAxes axes[kOrientations];
  double level;
  double inverse_scale;
  double variance;  // of a background pixel, as it is scaled
  double peak_photons;

  // BB_MASKED_PIXEL unless the pixel at that offset is valid and its own. No load waits for
  // another.
  [[nodiscard]] BB_STEP std::int32_t read(const Territory& territory, int x, int y) const {
    const std::int32_t value = pixels[smaller(centre + y * width + x, last_element)];
    const bool is_own = territory.holds(x, y);
    return is_own && value >= least_trusted && value <= most_trusted ? value : BB_MASKED_PIXEL;
  }
};

// A cell has several lists of windows, so that no thread has a long one to walk.
struct CellLists {
  static constexpr int kInCell = 2;

  Window* windows;
  std::uint32_t* heads;  // by cell and list
};

// A team for each window. It finds the level and the scale, and joins its cell's list.
struct PrepareWindows : ActivePredictions {
  Stacks stacks;
  CellLists lists;
  const Membership* members;  // by prediction
  std::uint32_t frame_stride;
  double gain;

  struct Level {
    double count;
    double mean;
    double sigma;
  };

  // The level is that of every fourth pixel, and the peak that of the 7 x 7 in the centre.
  static constexpr int kLevelSide = 13;
  static constexpr int kLevelSamples = kLevelSide * kLevelSide;
  static constexpr int kPeakSide = 7;
  static constexpr int kSamples = kLevelSamples + kPeakSide * kPeakSide;
  static_assert(kSamples <= 2 * kScratchWords);

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t place) const {
    constexpr double kLeastScaleSigmas = 16;
    const bb_prediction prediction = predictions[number_at(place)];
    const std::uint32_t frame = frame_at(place);
    if (frame >= end_frame(prediction) || frame % frame_stride != 0) return;
    const FramePanel panel = batch.geometry.panel(prediction.panel);
    const Territory& territory = territories[place];
    Window window = window_of(prediction, panel, frame);

    auto* const samples = reinterpret_cast<std::int32_t*>(team.scratch());
    team.each(kSamples, [&](int number) { samples[number] = sample(window, territory, number); });
    Level level = level_under(team, samples, DBL_MAX, 0);
    if (level.count < 4) return;
    std::int32_t peak = BB_MASKED_PIXEL;
    for (int number = kLevelSamples; number < kSamples; ++number)
      peak = larger(peak, samples[number]);
    if (peak == BB_MASKED_PIXEL) return;
    double cut = DBL_MAX;
    for (int round = 0; round < 2; ++round) {
      cut = smaller(cut, level.mean + 3.1 * level.sigma + gain);
      level = level_under(team, samples, cut, ::floor(level.mean));
    }
    const double scale = larger(peak - level.mean, kLeastScaleSigmas * larger(level.sigma, gain));
    const double noise = larger(level.sigma, gain / 8) / scale;
    window.level = level.mean;
    window.inverse_scale = 1 / scale;
    window.variance = noise * noise;
    window.peak_photons = scale / gain;
    team.once([&] { enlist<Team>(window, prediction, place); });
  }

  [[nodiscard]] BB_STEP Window window_of(const bb_prediction& prediction, const FramePanel& panel,
                                         std::uint32_t frame) const {
    Window window{};
    window.pixels = batch.pixels_of(frame);
    window.last_element = batch.geometry.pixel_count - 1;
    window.centre = panel.element(pixel_of(prediction.x), pixel_of(prediction.y));
    window.width = panel.width();
    window.least_trusted = panel.least_trusted;
    window.most_trusted = panel.most_trusted;
    const auto within = [](double coordinate) {
      return static_cast<int>(::floor(coordinate * StackAxes::kSteps) -
                              ::floor(coordinate) * StackAxes::kSteps);
    };
    window.within_x = within(prediction.x);
    window.within_y = within(prediction.y);
    return window;
  }

  BB_STEP static std::int32_t sample(const Window& window, const Territory& territory, int number) {
    if (number == kLevelSamples / 2) return BB_MASKED_PIXEL;
    const int inner = number - kLevelSamples;
    return window.read(territory, inner < 0 ? 4 * (number % kLevelSide - 6) : inner % kPeakSide - 3,
                       inner < 0 ? 4 * (number / kLevelSide - 6) : inner / kPeakSide - 3);
  }

  // Sums about a guess that is far from the mean lose the digits of sigma, so they are made again.
  template <class Team>
  BB_STEP static Level level_under(Team& team, const std::int32_t* samples, double cut,
                                   double guess) {
    const Level level = level_about(team, samples, cut, guess);
    if (::fabs(level.mean - guess) < 30 * level.sigma + 1) return level;
    return level_about(team, samples, cut, ::floor(level.mean));
  }

  // Of the samples up to `cut`.
  template <class Team>
  BB_STEP static Level level_about(Team& team, const std::int32_t* samples, double cut,
                                   double origin) {
    struct Sums {
      double n, v, vv;
    };
    const auto sums = team.template sum<Sums>(kLevelSamples, [&](Sums& sum, int number) {
      const std::int32_t value = samples[number];
      if (value == BB_MASKED_PIXEL || value > cut) return;
      sum = {sum.n + 1, sum.v + (value - origin), sum.vv + (value - origin) * (value - origin)};
    });
    const double n = larger(sums.n, 1.0);
    return {sums.n, origin + sums.v / n, ::sqrt(larger(n * sums.vv - sums.v * sums.v, 0.0)) / n};
  }

  template <class Team>
  BB_STEP void enlist(Window window, const bb_prediction& prediction, std::uint64_t place) const {
    const Membership member = members[number_at(place)];
    window.axes[0] = member.axes[0];
    window.axes[1] = member.axes[1];
    const std::uint32_t cell = member.cell;
    window.next = Team::atomic_exchange(
        lists.heads[std::uint64_t{cell} * CellLists::kInCell + place % CellLists::kInCell],
        static_cast<std::uint32_t>(place));
    lists.windows[place] = window;
    if (batch.geometry.is_sweep) return;
    const LatticeCells lattice = stacks.lattices[prediction.lattice - stacks.first_lattice];
    const std::uint64_t ring = lattice.first_ring + (cell - lattice.first_cell) / lattice.sectors;
    Team::atomic_add(stacks.spacings[ring * (kUncrowded + 1) + territories[place].spacing], 1);
  }
};

}  // namespace braggbench::ports
