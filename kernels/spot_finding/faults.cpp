// Faults of spot finding.
#include <algorithm>
#include <cmath>

#include "kernels/common/faults_device.hpp"
#include "ports/common/algorithms/spot_finding/spot_finder.hpp"
#include "validate/faults/catalogue.hpp"

namespace braggbench::ports::faults {
namespace {

struct SpotPlan : SpotSearch {
  using Problem = bb_spot_finding;
  static constexpr const char* kKernel = "spot_finding";

  using SpotSearch::SpotSearch;
  [[nodiscard]] std::vector<BufferRange> outputs() const { return finder.outputs(); }

  void run(Context& /*context*/) {
    finder.load(criteria, 0);
    finder.run();
  }

  FrameContext device;
  SpotFinder<StepDevice> finder{device};
};

// Calls add(sums, value) for each pixel of the window, which `is_inside` clips.
template <class IsInside, class Add>
WindowSums sums_by_pixel(const Window& window, const IsInside& is_inside, const Add& add) {
  const int reach = window.panel.half_width();
  WindowSums sums{};
  for (int y = window.y - reach; y <= window.y + reach; ++y) {
    for (int x = window.x - reach; x <= window.x + reach; ++x) {
      if (is_inside(x, y)) add(sums, window.panel.pixels[window.panel.element(x, y)]);
    }
  }
  return sums;
}

WindowSums sums_across_row_ends(const Window& window) {
  const WindowedPanel<0>& panel = window.panel;
  const auto is_in_memory = [&](int x, int y) {
    return y * panel.width() + x >= 0 && y * panel.width() + x < panel.height() * panel.width();
  };
  return sums_by_pixel(window, is_in_memory, [&](WindowSums& sums, std::int32_t value) {
    sums.include(value, panel.least_trusted, panel.most_summed());
  });
}

WindowSums sums_with_invalid_as_zero(const Window& window) {
  const WindowedPanel<0>& panel = window.panel;
  const auto is_on_panel = [&](int x, int y) { return panel.contains(x, y); };
  return sums_by_pixel(window, is_on_panel, [&](WindowSums& sums, std::int32_t value) {
    sums.include(panel.trusts(value) ? value : 0, INT32_MIN, kWindowLimit - 1);
  });
}

WindowSums sums_without_centre(const Window& window) {
  const WindowedPanel<0>& panel = window.panel;
  WindowSums centre{};
  centre.include(panel.pixels[panel.element(window.x, window.y)], panel.least_trusted,
                 panel.most_summed());
  return sums_over(window) - centre;
}

WindowSums sums_in_32_bits(const Window& window) {
  const WindowSums sums = sums_over(window);
  return {sums.n, static_cast<std::int32_t>(sums.x), static_cast<std::int32_t>(sums.y)};
}

void join_if_strong(const JoinNeighbours<Cpu>& step, std::uint32_t place, std::uint64_t order) {
  const std::uint32_t other = step.first_from(order, place);
  if (step.is_at(other, order)) step.join(other, place);
}

void join_corners_too(const JoinNeighbours<Cpu>& step, std::uint64_t number) {
  step(number);
  const auto place = static_cast<std::uint32_t>(number);
  const StrongPixel& pixel = step.list[place];
  const FramePanel panel = step.geometry.panel(pixel.at.panel);
  for (const int side : {-1, 1}) {
    if (panel.contains(pixel.at.x + side, pixel.at.y - 1))
      join_if_strong(step, place, pixel.order() - panel.width() + side);
  }
}

// The element before a row's first is the last of the row above.
void join_across_row_ends(const JoinNeighbours<Cpu>& step, std::uint64_t number) {
  step(number);
  const auto place = static_cast<std::uint32_t>(number);
  if (step.list[place].at.y > 0) join_if_strong(step, place, step.list[place].order() - 1);
}

// Lanes of one wave read a spot's counts at the same time, and only the last one's sum is kept.
void tally_without_atomics(const TallySets<Cpu>& step, std::uint64_t number) {
  const auto place = static_cast<std::uint32_t>(number);
  const std::uint32_t root = step.root_of<Cpu>(place);
  const std::uint64_t before = step.tallies[root].counts;
  step(number);
  if (place % kWaveLanes != 0 && step.root_of<Cpu>(place - 1) == root)
    step.tallies[root].counts = before - step.list[place - 1].value + step.list[place].value;
}

void choose_by_size_alone(const ChooseSpots<Cpu>& step, std::uint64_t place) {
  const std::uint64_t size = step.tallies[place].pixel_count;
  const bool is_kept =
      size >= std::max(step.criteria.min_spot_size, 1U) && size <= step.criteria.max_spot_size;
  if (is_kept) step.kept.set<Cpu>(static_cast<std::uint32_t>(place), *step.pixel_count);
}

void write_centroids_of_corners(const WriteSpots<Cpu>& step, std::uint64_t place) {
  step(place);
  const std::uint32_t row = step.pixels[place].spot;
  if (row == BB_NO_SPOT || step.root_of<Cpu>(static_cast<std::uint32_t>(place)) != place) return;
  const SpotTally& tally = step.tallies[place];
  const auto mean = [&](int axis) {
    return static_cast<double>(static_cast<std::int64_t>(tally.moments[axis])) /
           static_cast<double>(tally.counts);
  };
  step.spots[row].x = step.list[place].at.x + mean(0);
  step.spots[row].y = step.list[place].at.y + mean(1);
}

constexpr Injection<SpotPlan> kSpotFaults[] = {
    // Faults of the threshold.
    {{"trusted-ends-excluded", "spots-modules", "The greatest trusted value is not trusted"},
     [](SpotPlan& plan) {
       for (bb_frame_panel& panel : plan.panels) --panel.most_trusted;
     }},
    {{"huge-pixels-invalid", "spots-huge-counts", "A pixel from 2^24 on is never strong"},
     [](SpotPlan& plan) {
       for (bb_frame_panel& panel : plan.panels)
         panel.most_trusted = std::min(panel.most_trusted, kWindowLimit - 1);
     }},
    {{"threshold-without-gain", "spots-gain", "The threshold takes the gain as 1"},
     [](SpotPlan& plan) { plan.criteria.gain = 1; }},
    {{"global-threshold-ignored", "spots-gain", "The global threshold is 0"},
     [](SpotPlan& plan) { plan.criteria.global_threshold = 0; }},
    {{"global-threshold-included", "spots-gain", "A pixel just on the global threshold is strong"},
     [](SpotPlan& plan) {
       plan.criteria.global_threshold = std::nextafter(plan.criteria.global_threshold, 0);
     }},
    {{"min-count-ignored", "spots-narrow-window", "Any two valid pixels make a window"},
     [](SpotPlan& plan) { plan.criteria.min_count = 2; }},
    {{"window-not-clipped", "spots-many-panels", "A window runs on into the next row"},
     [](SpotPlan& plan) { plan.device.window_sums = sums_across_row_ends; }},
    {{"invalid-as-zero", "spots-modules", "Invalid pixels count in a window, as zeros"},
     [](SpotPlan& plan) { plan.device.window_sums = sums_with_invalid_as_zero; }},
    {{"window-without-centre", "spots-modules", "A pixel is left out of its own window"},
     [](SpotPlan& plan) { plan.device.window_sums = sums_without_centre; }},
    {{"window-sums-in-32-bits", "spots-huge-counts", "A window's sums wrap round in 32 bits"},
     [](SpotPlan& plan) { plan.device.window_sums = sums_in_32_bits; }},

    // Faults of spots.
    {{"eight-neighbours", "spots-percolation", "Pixels that share a corner are joined"},
     [](SpotPlan& plan) { plan.device.replace<JoinNeighbours<Cpu>>(join_corners_too); }},
    {{"rows-joined", "spots-percolation", "A row's last pixel is joined to the next row's first"},
     [](SpotPlan& plan) { plan.device.replace<JoinNeighbours<Cpu>>(join_across_row_ends); }},
    {{"sweep-as-stills", "spots-sweep", "Spots do not join across the frames of a sweep"},
     [](SpotPlan& plan) { plan.frames.is_sweep = 0; }},
    {{"stills-as-sweep", "spots-streamed-stills", "Spots join across stills"},
     [](SpotPlan& plan) { plan.frames.is_sweep = 1; }},
    {{"least-size-excluded", "spots-modules", "A spot of just the least size is dropped"},
     [](SpotPlan& plan) { ++plan.criteria.min_spot_size; }},
    {{"greatest-size-excluded", "spots-on-the-limits",
      "A spot of just the greatest size is dropped"},
     [](SpotPlan& plan) { --plan.criteria.max_spot_size; }},
    {{"greatest-size-fixed", "spots-on-the-limits", "The greatest size of a spot is always 1,000"},
     [](SpotPlan& plan) { plan.criteria.max_spot_size = 1000; }},
    {{"large-spots-kept", "spots-rings", "The greatest size of a spot is ignored"},
     [](SpotPlan& plan) { plan.criteria.max_spot_size = BB_MOST_SPOT_SIZE; }},
    {{"off-centre-peaks-kept", "spots-rings", "A spot that peaks far from its centroid is kept"},
     [](SpotPlan& plan) { plan.device.replace<ChooseSpots<Cpu>>(choose_by_size_alone); }},
    {{"centroid-of-corners", "spots-modules", "A centroid is of pixels' corners, not centres"},
     [](SpotPlan& plan) { plan.device.replace<WriteSpots<Cpu>>(write_centroids_of_corners); }},

    // Faults of any port to a GPU.
    {{"ballot-in-32-bits", "spots-modules", "The ballot of 64 lanes is kept in 32 bits"},
     [](SpotPlan& plan) { plan.device.wave.ballot_lanes = UINT32_MAX; }},
    {{"lost-update", "spots-modules", "Lanes add to a spot's counts without atomics"},
     [](SpotPlan& plan) { plan.device.replace<TallySets<Cpu>>(tally_without_atomics); }},
    {{"stale-frame", "spots-streamed-stills", "A batch starts before its last frame has arrived"},
     [](SpotPlan& plan) { plan.device.waits_for_frames = false; }},
};

}  // namespace

void spot_finding_faults(Catalogue& catalogue) {
  catalogue.add<SpotPlan, kSpotFaults>({.small = "spots-gain",
                                        .past_65536 = "spots-past-65536",
                                        .past_a_million = "spots-million",
                                        .timed = "spots-past-65536",
                                        .streamed = "spots-streamed-stills",
                                        .element_bytes = sizeof(std::uint32_t)});
}

}  // namespace braggbench::ports::faults
