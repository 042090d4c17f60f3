// HDF5 keeps every part of a master file open, and gives -1 for the images of one that it cannot
// open. Most shells allow 1,024 open files, so a finished campaign joins its parts into fewer.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "campaign/files/part_reader.hpp"

namespace braggbench {

inline constexpr std::size_t kMostParts = 512;

// Runs of neighbours which, once each is joined, leave at most `most_parts`, and no fewer than
// need be. The parts have no gaps between them.
std::vector<ImageRanges> parts_to_join(const ImageRanges& parts,
                                       std::size_t most_parts = kMostParts);

// The pieces go only once the whole is on the disk. It calls `on_image` as a sign of life.
void join_parts(const PartStandard& standard, const ImageRanges& pieces,
                const std::function<void()>& on_image);

// For a job that was killed in between: it removes each part whose very images another one holds.
// The parts are in the order of their first images, with longer ones before shorter.
void remove_joined_pieces(const PartStandard& standard, const ImageRanges& parts);

}  // namespace braggbench
