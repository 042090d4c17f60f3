// From bitmaps of strong pixels to spots: a sorted list, its connected sets, and their centroids.
#pragma once

#include <cstdint>

#include "model/spot_finding.h"
#include "ports/common/algorithms/frames/frames.hpp"
#include "ports/common/arithmetic/lists.hpp"

namespace braggbench::ports {

struct StrongPixel {
  std::uint32_t frame;
  std::uint32_t element;
  std::int32_t value;
  PanelPixel at;
  std::uint32_t parent;  // the place of an earlier pixel of its set, or else its own

  [[nodiscard]] BB_INLINE std::uint64_t order() const {
    return std::uint64_t{frame} << 32U | element;
  }
};

// What the host learns at the end.
struct Totals {
  std::uint64_t* pixels;
  std::uint64_t* spots;
};

// A team for each chunk of a batch's bitmaps. It adds their pixels to the list. If they do not all
// fit, the list's length becomes 0, so that the later steps do nothing.
struct ListStrongPixels {
  FrameBatch batch;
  CountedBits strong;
  StrongPixel* list;
  std::uint64_t listed_before;
  ListLength length;
  Totals totals;
  bool is_last_batch;

  [[nodiscard]] BB_INLINE std::uint64_t chunks() const {
    return strong.chunks_for(64 * batch.bitmap_words());
  }

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t chunk) const {
    const std::uint64_t end =
        listed_before + strong.rank_chunk(team, chunk, 64 * batch.bitmap_words(),
                                          [&](std::uint64_t bit, std::uint64_t rank) {
                                            add(bit, listed_before + rank);
                                          });
    if (chunk + 1 < chunks()) return;
    team.once([&] {
      *length.on_device = end <= length.most ? end : 0;
      // A GPU's writes to the host delay the next step, so WriteSpots does them if it can.
      if (is_last_batch && *length.on_device > 0) return;
      *totals.pixels = end;
      *totals.spots = 0;
    });
  }

  BB_STEP void add(std::uint64_t bit, std::uint64_t place) const {
    if (place >= length.most) return;
    const auto word = static_cast<std::uint32_t>(bit / 64);
    const std::uint32_t frame = batch.first + word / batch.geometry.bitmap_words();
    const std::uint32_t element = word % batch.geometry.bitmap_words() * 64 + bit % 64;
    const PanelPixel at = batch.geometry.locate(element);
    // A run of strong pixels within one word and one row starts as one set.
    std::uint32_t run = 0;
    for (const auto most = smaller<std::uint32_t>(bit % 64, at.x);
         run < most && (strong.words[word] >> (bit % 64 - run - 1) & 1U) != 0;) {
      ++run;
    }
    list[place] = {frame, element, batch.pixels_of(frame)[element], at,
                   static_cast<std::uint32_t>(place) - run};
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
  StrongPixel* list;
  SpotTally* tallies;  // by root
  RankedBits kept;     // the roots of the spots
  const std::uint64_t* pixel_count;

  // It halves the path on its way.
  template <class Intrinsics>
  [[nodiscard]] BB_STEP std::uint32_t root_of(std::uint32_t place) const {
    for (std::uint32_t parent = Intrinsics::atomic_load(list[place].parent); parent != place;) {
      const std::uint32_t above = Intrinsics::atomic_load(list[parent].parent);
      if (above != parent) Intrinsics::atomic_store(list[place].parent, above);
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

// The steps below are for each strong pixel, unless they say otherwise.

// It also clears what the next steps add to.
template <class Intrinsics>
struct JoinNeighbours : ConnectedSets {
  BB_STEP void operator()(std::uint64_t number) const {
    const auto place = static_cast<std::uint32_t>(number);
    tallies[place] = {};
    if (place % 64 == 0) kept.words[place / 64] = kept.nodes[place / 64] = 0;
    const StrongPixel& pixel = list[place];
    const std::uint32_t width = geometry.panels[pixel.at.panel].fast_count;
    const bool follows_strong = pixel.at.x > 0 && is_at(place - 1, pixel.order() - 1);
    if (follows_strong && pixel.element % 64 == 0) join(place - 1, place);
    const auto join_earlier = [&](std::uint64_t order) {
      const std::uint32_t other = first_from(order, place);
      // The two pixels to their left may join the same sets.
      if (is_at(other, order) && !(follows_strong && is_at(other - 1, order - 1)))
        join(other, place);
    };
    if (pixel.at.y > 0) join_earlier(pixel.order() - width);
    if (geometry.is_sweep && pixel.frame > 0)
      join_earlier(pixel.order() - (std::uint64_t{1} << 32U));
  }

  // A place of -1 holds nothing.
  [[nodiscard]] BB_STEP bool is_at(std::uint32_t place, std::uint64_t order) const {
    return place != UINT32_MAX && list[place].order() == order;
  }

  // The first place whose order is not less, which is mostly just before `end`.
  [[nodiscard]] BB_STEP std::uint32_t first_from(std::uint64_t order, std::uint32_t end) const {
    std::uint64_t reach = 16;
    while (reach < end && list[end - reach].order() >= order) reach *= 4;
    std::uint32_t first = reach < end ? end - reach : 0;
    while (first < end) {
      const std::uint32_t middle = first + (end - first) / 2;
      if (list[middle].order() < order) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    return first;
  }

  BB_STEP void join(std::uint32_t a, std::uint32_t b) const {
    do {
      a = root_of<Intrinsics>(a);
      b = root_of<Intrinsics>(b);
    } while (a != b &&
             !Intrinsics::atomic_replace(list[larger(a, b)].parent, larger(a, b), smaller(a, b)));
  }
};

template <class Intrinsics>
struct TallySets : ConnectedSets {
  BB_STEP void operator()(std::uint64_t number) const {
    const auto place = static_cast<std::uint32_t>(number);
    const std::uint32_t root = root_of<Intrinsics>(place);
    const StrongPixel& pixel = list[place];
    const StrongPixel& first = list[root];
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

template <class Intrinsics>
struct ChooseSpots : ConnectedSets {
  BB_STEP void operator()(std::uint64_t number) const {
    const auto place = static_cast<std::uint32_t>(number);
    bb_spot spot;
    if (describe(place, spot)) kept.set<Intrinsics>(place, *pixel_count);
  }
};

// It also wipes the bitmaps of the last batch, which spares the next run a step.
template <class Intrinsics>
struct WriteSpots : ConnectedSets {
  bb_spot* spots;
  bb_strong_pixel* pixels;
  Totals totals;
  CountedBits strong;
  std::uint32_t first_marked_frame;

  BB_STEP void operator()(std::uint64_t number) const {
    const auto place = static_cast<std::uint32_t>(number);
    const std::uint32_t root = root_of<Intrinsics>(place);
    const std::uint32_t spot = kept.has(root) ? kept.count_before<Intrinsics>(root) : BB_NO_SPOT;
    pixels[place] = {list[place].frame, list[place].element, spot};
    if (spot != BB_NO_SPOT && place == root) describe(root, spots[spot]);
    if (number + 1 == *pixel_count) {
      *totals.pixels = number + 1;
      *totals.spots = kept.count_before<Intrinsics>(place) + (kept.has(place) ? 1 : 0);
    }
    if (list[place].frame < first_marked_frame) return;
    strong.wipe<Intrinsics>(std::uint64_t{list[place].frame - first_marked_frame} * 64 *
                                geometry.bitmap_words() +
                            list[place].element);
  }
};

}  // namespace braggbench::ports
