#include "campaign/files/part_joining.hpp"

#include <algorithm>

namespace braggbench {

// Two neighbouring runs together have more than `most_images`, which bounds the number of runs.
std::vector<ImageRanges> parts_to_join(const ImageRanges& parts, std::size_t most_parts) {
  const std::uint64_t most_images = std::uint64_t{2} * count_images(parts) / (most_parts - 1) + 1;
  std::size_t part_count = parts.size();
  std::vector<ImageRanges> runs;
  for (const ImageRange& part : parts) {
    if (part_count > most_parts && !runs.empty() &&
        part.end - runs.back().front().first <= most_images) {
      runs.back().push_back(part);
      --part_count;
    } else {
      runs.push_back({part});
    }
  }
  std::erase_if(runs, [](const ImageRanges& run) { return run.size() == 1; });
  return runs;
}

void join_parts(const PartStandard& standard, const ImageRanges& pieces,
                const std::function<void()>& on_image) {
  PartWriter whole(standard, pieces.front().first);
  std::vector<std::uint8_t> copy;
  for (const ImageRange& piece : pieces) {
    read_images(standard, piece,
                [&](const ImageRecord& record, std::span<const std::uint8_t> chunk) {
                  copy.assign(chunk.begin(), chunk.end());
                  whole.add(record, copy);
                  on_image();
                });
  }
  whole.commit();
  for (const ImageRange& piece : pieces)
    std::filesystem::remove(standard.folder / part_name(piece));
}

void remove_joined_pieces(const PartStandard& standard, const ImageRanges& parts) {
  ImageRange whole;
  std::vector<std::uint64_t> checksums;  // of its images, once a piece of it has turned up
  for (const ImageRange& part : parts) {
    if (part.end > whole.end) {
      whole = part;
      checksums.clear();
      continue;
    }
    if (checksums.empty())
      read_images(standard, whole,
                  [&](const ImageRecord& record, auto) { checksums.push_back(record.checksum); });
    const std::vector<ImageRecord> records = read_records(standard, part);
    const auto is_same = [](const ImageRecord& record, std::uint64_t checksum) {
      return record.checksum == checksum;
    };
    if (std::equal(records.begin(), records.end(), checksums.begin() + (part.first - whole.first),
                   is_same))
      std::filesystem::remove(standard.folder / part_name(part));
  }
}

}  // namespace braggbench
