// From bitmaps of strong pixels to spots: a sorted list, its connected sets, and their centroids.
#pragma once

#include <cstdint>

#include "model/spot_finding.h"
#include "ports/common/algorithms/frames/frames.hpp"

namespace braggbench::ports {

struct StrongPixel {
  std::uint32_t frame;
  std::uint32_t element;
  std::int32_t value;
  PanelPixel at;

  [[nodiscard]] BB_INLINE std::uint64_t order() const {
    return std::uint64_t{frame} << 32U | element;
  }
};

// For each word of the bitmaps. The spare last word is empty, so the exclusive sum ends in the
// total.
template <class Intrinsics>
struct CountStrongPixels {
  const std::uint64_t* bitmaps;
  std::uint64_t* counts;

  BB_STEP void operator()(std::uint64_t word) const {
    counts[word] = Intrinsics::count_bits(bitmaps[word]);
  }
};

// For each word of the bitmaps.
template <class Intrinsics>
struct ListStrongPixels {
  FrameBatch batch;
  const std::uint64_t* bitmaps;
  const std::uint64_t* starts;
  StrongPixel* list;

  BB_STEP void operator()(std::uint64_t word) const {
    if (bitmaps[word] == 0) return;
    const auto frame =
        static_cast<std::uint32_t>(batch.first + word / batch.geometry.bitmap_words());
    const auto first = static_cast<std::uint32_t>(word % batch.geometry.bitmap_words() * 64);
    StrongPixel* next = list + starts[word];
    for_each_bit<Intrinsics>(bitmaps[word], [&](int bit) {
      const std::uint32_t element = first + bit;
      *next++ = {frame, element, batch.pixels_of(frame)[element], batch.geometry.locate(element)};
    });
  }
};

// Sums over a connected set. They are integers, so their order does not matter.
struct SpotTally {
  std::uint64_t pixel_count;
  std::uint64_t counts;
  std::uint64_t moments[3];  // about the first pixel, in two's complement
  std::uint64_t peak;        // value << 32 | ~place: of equally bright pixels the first wins
};

// Union-find over the list. The root of a set is its first pixel, whichever thread comes first.
struct ConnectedSets {
  bb_spot_finding criteria;
  FrameGeometry geometry;
  const StrongPixel* list;
  std::uint32_t* parents;
  SpotTally* tallies;   // by root
  std::uint64_t* kept;  // 1 at the root of each spot, and then the number of spots before it

  // It halves the path on its way.
  template <class Intrinsics>
  [[nodiscard]] BB_STEP std::uint32_t root_of(std::uint32_t place) const {
    for (std::uint32_t parent = Intrinsics::atomic_load(parents[place]); parent != place;) {
      const std::uint32_t above = Intrinsics::atomic_load(parents[parent]);
      if (above != parent) Intrinsics::atomic_store(parents[place], above);
      place = parent;
      parent = above;
    }
    return place;
  }

  // Whether the set is kept; its centroid is good only then.
  BB_STEP bool describe(std::uint32_t root, bb_spot& spot) const {
    const SpotTally tally = tallies[root];
    if (tally.pixel_count < larger(criteria.min_spot_size, 1U) ||
        tally.pixel_count > criteria.max_spot_size) {
      return false;
    }
    const StrongPixel first = list[root];
    const StrongPixel peak = list[static_cast<std::uint32_t>(~tally.peak)];
    const auto about_peak = [&](int axis, std::int64_t shift) {
      return static_cast<double>(
          static_cast<std::int64_t>(tally.moments[axis] - tally.counts * shift));
    };
    const Vec3 moment{about_peak(0, peak.at.x - first.at.x), about_peak(1, peak.at.y - first.at.y),
                      about_peak(2, peak.frame - first.frame)};
    const auto counts = static_cast<double>(tally.counts);
    spot = {static_cast<double>(peak.at.panel),     peak.at.x + 0.5 + moment.x / counts,
            peak.at.y + 0.5 + moment.y / counts,    peak.frame + 0.5 + moment.z / counts,
            static_cast<double>(tally.pixel_count), counts};
    return dot(moment, moment) <= 2 * 2 * counts * counts;
  }
};

// The steps below are for each strong pixel.

struct StartSets : ConnectedSets {
  BB_STEP void operator()(std::uint64_t place) const {
    parents[place] = static_cast<std::uint32_t>(place);
    tallies[place] = {};
  }
};

template <class Intrinsics>
struct JoinNeighbours : ConnectedSets {
  BB_STEP void operator()(std::uint64_t number) const {
    const auto place = static_cast<std::uint32_t>(number);
    const StrongPixel pixel = list[place];
    const std::uint32_t width = geometry.panels[pixel.at.panel].fast_count;
    if (pixel.at.x > 0) join_if_strong(place, pixel.order() - 1, 1);
    if (pixel.at.y > 0) join_if_strong(place, pixel.order() - width, width);
    if (geometry.is_sweep && pixel.frame > 0)
      join_if_strong(place, pixel.order() - (std::uint64_t{1} << 32U), geometry.pixel_count);
  }

  // The other pixel can be at most `reach` places back.
  BB_STEP void join_if_strong(std::uint32_t place, std::uint64_t order, std::uint32_t reach) const {
    std::uint32_t first = place - smaller(place, reach);
    for (std::uint32_t end = place; first < end;) {
      const std::uint32_t middle = first + (end - first) / 2;
      if (list[middle].order() < order) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    if (list[first].order() == order) join(first, place);
  }

  BB_STEP void join(std::uint32_t a, std::uint32_t b) const {
    do {
      a = root_of<Intrinsics>(a);
      b = root_of<Intrinsics>(b);
    } while (a != b &&
             !Intrinsics::atomic_replace(parents[larger(a, b)], larger(a, b), smaller(a, b)));
  }
};

template <class Intrinsics>
struct TallySets : ConnectedSets {
  BB_STEP void operator()(std::uint64_t number) const {
    const auto place = static_cast<std::uint32_t>(number);
    const std::uint32_t root = root_of<Intrinsics>(place);
    const StrongPixel pixel = list[place];
    const StrongPixel first = list[root];
    const std::int64_t value = pixel.value;  // positive, as the global threshold is not negative
    SpotTally& tally = tallies[root];
    Intrinsics::atomic_add(tally.pixel_count, 1);
    Intrinsics::atomic_add(tally.counts, value);
    Intrinsics::atomic_add(tally.moments[0], value * (pixel.at.x - first.at.x));
    Intrinsics::atomic_add(tally.moments[1], value * (pixel.at.y - first.at.y));
    if (pixel.frame != first.frame)
      Intrinsics::atomic_add(tally.moments[2], value * (pixel.frame - first.frame));
    Intrinsics::atomic_max(tally.peak, static_cast<std::uint64_t>(value) << 32U | ~place);
  }
};

// For one place more, where the exclusive sum then leaves the number of spots.
struct ChooseSpots : ConnectedSets {
  std::uint32_t pixel_count;

  BB_STEP void operator()(std::uint64_t place) const {
    bb_spot spot;
    const bool is_kept = place < pixel_count && describe(static_cast<std::uint32_t>(place), spot);
    kept[place] = is_kept ? 1 : 0;
  }
};

template <class Intrinsics>
struct WriteSpots : ConnectedSets {
  bb_spot* spots;
  bb_strong_pixel* pixels;

  BB_STEP void operator()(std::uint64_t number) const {
    const auto place = static_cast<std::uint32_t>(number);
    const std::uint32_t root = root_of<Intrinsics>(place);
    const bool is_kept = kept[root + 1] != kept[root];
    const auto spot = static_cast<std::uint32_t>(kept[root]);
    pixels[place] = {list[place].frame, list[place].element, is_kept ? spot : BB_NO_SPOT};
    if (is_kept && place == root) describe(root, spots[spot]);
  }
};

}  // namespace braggbench::ports
