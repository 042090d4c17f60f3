// The sum of the pixels round the predictions of each cell, in which their spots' shape shows.
#pragma once

#include <cfloat>
#include <cstdint>

#include "ports/common/algorithms/integration/neighbourhoods.hpp"

namespace braggbench::ports {

inline constexpr int kStackBins = kWindowSize * kWindowSize;
// A stack lies upright, as the laboratory does, or turns about the beam with each prediction.
inline constexpr int kOrientations = 2;
inline constexpr int kBinsInCell = kOrientations * kStackBins;

// Takes an offset in a stack to one on a panel, in steps of 1 / kSteps pixels.
struct StackAxes {
  static constexpr int kShift = 10;
  static constexpr int kSteps = 1 << kShift;

  int xx, xy, yx, yy;

  BB_STEP static StackAxes at(const FramePanel& panel, const bb_prediction& prediction,
                              bool is_turned) {
    const Vec3 fast = as_vec3(panel.fast_step_mm);
    const Vec3 slow = as_vec3(panel.slow_step_mm);
    const Vec3 place_mm = panel.place_mm(prediction.x, prediction.y);
    double across = 0;
    double down = 1;
    const auto follow = [&](Vec3 wanted) {
      const double x = dot(wanted, fast) / length(fast);
      const double y = dot(wanted, slow) / length(slow);
      if (x * x + y * y < 1.1e-6) return;
      across = x / ::sqrt(x * x + y * y);
      down = y / ::sqrt(x * x + y * y);
    };
    follow({0, 1, 0});
    if (is_turned) follow(1 / length(place_mm) * Vec3{-place_mm.y, place_mm.x, 0});
    const double side = dot(cross(fast, slow), place_mm) > 0 ? -1 : 1;
    const double stretch = ::sqrt(length(slow) / length(fast));
    const auto steps = [](double pixels) { return pixel_of(pixels * kSteps + 0.5); };
    return {steps(side * down * stretch), steps(across * stretch), steps(-side * across / stretch),
            steps(down / stretch)};
  }
};

// What StackWindows needs of a window.
struct Window {
  const std::int32_t* pixels;  // of its frame
  std::int64_t centre;         // the element of its centre pixel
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

  // Whether the pixel at that offset is valid and its own.
  BB_STEP bool read(const Territory& territory, int x, int y, std::int32_t& value) const {
    if (!territory.holds(x, y)) return false;
    value = pixels[centre + std::int64_t{y} * width + x];
    return value >= least_trusted && value <= most_trusted;
  }
};

struct Bin {
  double sum;
  double count;
};

// Sums over windows.
struct Tally {
  double windows;
  double variance;
  double peak_photons;
};

struct Stacks : Neighbourhoods {
  Bin* cells;  // kBinsInCell for each
  Bin* rings;  // likewise, each with all the rings inside it
  Tally* tallies;
  std::uint64_t* spacings;  // for each ring, how many windows have each from 0 to kUncrowded
};

struct CellLists {
  Window* windows;
  std::uint32_t* heads;  // by cell
};

// A team for each window. It finds the level and the scale, and joins its cell's list.
struct PrepareWindows : ActivePredictions {
  Stacks stacks;
  CellLists lists;
  const std::uint32_t* cells;  // by prediction
  std::uint32_t frame_stride;
  double gain;

  struct Level {
    double count;
    double mean;
    double sigma;
  };

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t place) const {
    constexpr double kLeastScaleSigmas = 16;
    const bb_prediction prediction = predictions[number_at(place)];
    const std::uint32_t frame = frame_at(place);
    if (frame >= end_frame(prediction) || frame % frame_stride != 0) return;
    const FramePanel panel = batch.geometry.panel(prediction.panel);
    const Territory& territory = territories[place];
    Window window = window_of(prediction, panel, frame);

    Level level = level_under(team, window, territory, DBL_MAX, 0);
    if (level.count < 4) return;
    const double peak = peak_of(window, territory);
    if (peak == -DBL_MAX) return;
    double cut = DBL_MAX;
    for (int round = 0; round < 2; ++round) {
      cut = smaller(cut, level.mean + 3.1 * level.sigma + gain);
      level = level_under(team, window, territory, cut, ::floor(level.mean));
    }
    const double scale = larger(peak - level.mean, kLeastScaleSigmas * larger(level.sigma, gain));
    const double noise = larger(level.sigma, gain / 8) / scale;
    window.level = level.mean;
    window.inverse_scale = 1 / scale;
    window.variance = noise * noise;
    window.peak_photons = scale / gain;
    team.once([&] { enlist<Team>(window, prediction, panel, place); });
  }

  [[nodiscard]] BB_STEP Window window_of(const bb_prediction& prediction, const FramePanel& panel,
                                         std::uint32_t frame) const {
    Window window{};
    window.pixels = batch.pixels_of(frame);
    window.centre = static_cast<std::int64_t>(panel.first_pixel) +
                    std::int64_t{pixel_of(prediction.y)} * panel.width() + pixel_of(prediction.x);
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

  // Sums about a guess that is far from the mean lose the digits of sigma, so they are made again.
  template <class Team>
  BB_STEP static Level level_under(Team& team, const Window& window, const Territory& territory,
                                   double cut, double guess) {
    const Level level = level_about(team, window, territory, cut, guess);
    if (::fabs(level.mean - guess) < 30 * level.sigma + 1) return level;
    return level_about(team, window, territory, cut, ::floor(level.mean));
  }

  // Of every fourth pixel but the centre, up to `cut`.
  template <class Team>
  BB_STEP static Level level_about(Team& team, const Window& window, const Territory& territory,
                                   double cut, double origin) {
    constexpr int kSide = 13;
    struct Sums {
      double n, v, vv;
    };
    const auto sums = team.template sum<Sums>(kSide * kSide, [&](Sums& sum, int number) {
      std::int32_t value = 0;
      if (number == kSide * kSide / 2 ||
          !window.read(territory, 4 * (number % kSide - 6), 4 * (number / kSide - 6), value) ||
          value > cut) {
        return;
      }
      sum = {sum.n + 1, sum.v + (value - origin), sum.vv + (value - origin) * (value - origin)};
    });
    const double n = larger(sums.n, 1.0);
    return {sums.n, origin + sums.v / n, ::sqrt(larger(n * sums.vv - sums.v * sums.v, 0.0)) / n};
  }

  BB_STEP static double peak_of(const Window& window, const Territory& territory) {
    double peak = -DBL_MAX;
    for (int y = -3; y <= 3; ++y) {
      for (int x = -3; x <= 3; ++x) {
        std::int32_t value = 0;
        if (window.read(territory, x, y, value)) peak = larger<double>(peak, value);
      }
    }
    return peak;
  }

  template <class Team>
  BB_STEP void enlist(Window window, const bb_prediction& prediction, const FramePanel& panel,
                      std::uint64_t place) const {
    window.axes[0] = StackAxes::at(panel, prediction, false);
    window.axes[1] = StackAxes::at(panel, prediction, true);
    const std::uint32_t cell = cells[number_at(place)];
    window.next = Team::atomic_exchange(lists.heads[cell], static_cast<std::uint32_t>(place));
    lists.windows[place] = window;
    if (batch.geometry.is_sweep) return;
    const LatticeCells lattice = stacks.lattices[prediction.lattice - stacks.first_lattice];
    const std::uint64_t ring = lattice.first_ring + (cell - lattice.first_cell) / lattice.sectors;
    Team::atomic_add(stacks.spacings[ring * (kUncrowded + 1) + territories[place].spacing], 1);
  }
};

// For each pair of opposite offsets in each cell, and once more for the cell's tally. A call fills
// the pair's bins in both orientations, so that a GPU waits for four pixels at a time.
struct StackWindows : Stacks {
  static constexpr int kPairs = (kStackBins + 1) / 2;  // the centre is its own opposite
  static constexpr int kInCell = kPairs + 1;
  static constexpr int kBinsAtOnce = 2 * kOrientations;

  CellLists lists;
  const Territory* territories;

  // In whole numbers, a sum does not depend on the order of the list.
  struct WholeSums {
    static constexpr double kUnit = 0x1p44;
    static constexpr int kMostWindows = 1 << 18;

    std::int64_t sums[kBinsAtOnce];
    int counts[kBinsAtOnce];
  };

  BB_STEP void operator()(std::uint64_t number) const {
    const std::uint64_t cell = number / kInCell;
    const auto pair = static_cast<int>(number % kInCell);
    if (pair == kPairs) return add_to_tally(cell);
    const int x = pair % kWindowSize - kWindowReach;
    const int y = pair / kWindowSize - kWindowReach;
    if (x * x + y * y > kWindowReach * kWindowReach) return;

    for (std::uint32_t place = lists.heads[cell]; place != kNone;) {
      WholeSums whole{};
      for (int taken = 0; place != kNone && taken < WholeSums::kMostWindows; ++taken) {
        const std::uint32_t next = lists.windows[place].next;
        add_window(lists.windows[place], territories[place], x, y, whole);
        place = next;
      }
      for (int n = 0; n < kBinsAtOnce; ++n) {
        const bool is_opposite = n % 2 == 1;
        if (is_opposite && x == 0 && y == 0) continue;
        Bin& held = cells[cell * kBinsInCell + n / 2 * kStackBins +
                          (is_opposite ? kStackBins - 1 - pair : pair)];
        held = {held.sum + static_cast<double>(whole.sums[n]) / WholeSums::kUnit,
                held.count + whole.counts[n]};
      }
    }
  }

  // Every load is made before any is used, and without a branch.
  BB_STEP static void add_window(const Window& window, const Territory& territory, int x, int y,
                                 WholeSums& whole) {
    bool is_own[kBinsAtOnce];
    std::int32_t values[kBinsAtOnce];
    for (int n = 0; n < kBinsAtOnce; ++n) {
      const StackAxes axes = window.axes[n / 2];
      const int sign = n % 2 == 1 ? -1 : 1;
      const int column =
          (window.within_x + sign * (axes.xx * x + axes.xy * y)) >> StackAxes::kShift;
      const int row = (window.within_y + sign * (axes.yx * x + axes.yy * y)) >> StackAxes::kShift;
      is_own[n] = territory.holds(column, row);
      values[n] =
          window.pixels[is_own[n] ? window.centre + std::int64_t{row} * window.width + column : 0];
    }
    for (int n = 0; n < kBinsAtOnce; ++n) {
      if (!is_own[n] || values[n] < window.least_trusted || values[n] > window.most_trusted)
        continue;
      const double scaled = (values[n] - window.level) * window.inverse_scale;
      whole.sums[n] +=
          static_cast<std::int64_t>(WholeSums::kUnit * larger(-1.0, smaller(scaled, 1.0)));
      ++whole.counts[n];
    }
  }

  BB_STEP void add_to_tally(std::uint64_t cell) const {
    Tally tally = tallies[cell];
    for (std::uint32_t place = lists.heads[cell]; place != kNone;
         place = lists.windows[place].next) {
      const Window& window = lists.windows[place];
      tally = {tally.windows + 1, tally.variance + window.variance,
               tally.peak_photons + window.peak_photons};
    }
    tallies[cell] = tally;
  }
};

// For each bin of each lattice.
struct SumRings : Stacks {
  BB_STEP void operator()(std::uint64_t number) const {
    const LatticeCells lattice = lattices[number / kBinsInCell];
    const std::uint64_t bin = number % kBinsInCell;
    Bin total{};
    for (int ring = 0; ring < lattice.rings; ++ring) {
      const std::uint64_t first = lattice.first_cell + ring * lattice.sectors;
      for (int sector = 0; sector < lattice.sectors; ++sector) {
        const Bin part = cells[(first + sector) * kBinsInCell + bin];
        total = {total.sum + part.sum, total.count + part.count};
      }
      rings[std::uint64_t{lattice.first_ring + ring} * kBinsInCell + bin] = total;
    }
  }
};

}  // namespace braggbench::ports
