// Runs of image numbers, and how ranks share them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace braggbench {

struct ImageRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;  // one past the last

  [[nodiscard]] std::uint32_t size() const { return end - first; }
};

using ImageRanges = std::vector<ImageRange>;  // in order, without overlap

inline std::uint32_t count_images(const ImageRanges& ranges) {
  std::uint32_t count = 0;
  for (const ImageRange& range : ranges) count += range.size();
  return count;
}

// The numbers below `end` that are in none of the ranges.
inline ImageRanges gaps_between(const ImageRanges& ranges, std::uint32_t end) {
  ImageRanges gaps;
  std::uint32_t next = 0;
  for (const ImageRange& range : ranges) {
    if (next < range.first) gaps.push_back({next, range.first});
    next = range.end;
  }
  if (next < end) gaps.push_back({next, end});
  return gaps;
}

// The ranks take the images in order, and their shares differ by at most one.
inline ImageRanges share_of(const ImageRanges& ranges, int rank, int rank_count) {
  const std::int64_t total = count_images(ranges);
  std::int64_t from = total * rank / rank_count;
  std::int64_t to = total * (rank + 1) / rank_count;
  ImageRanges share;
  for (const ImageRange& range : ranges) {
    const auto number_at = [&](std::int64_t place) {
      return range.first +
             static_cast<std::uint32_t>(std::clamp<std::int64_t>(place, 0, range.size()));
    };
    if (number_at(from) < number_at(to)) share.push_back({number_at(from), number_at(to)});
    from -= range.size();
    to -= range.size();
  }
  return share;
}

}  // namespace braggbench
