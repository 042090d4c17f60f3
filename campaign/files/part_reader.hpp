// Reads a part back, and refuses one that is damaged or belongs elsewhere.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "campaign/files/part_file.hpp"

namespace braggbench {

std::vector<ImageRecord> read_records(const PartStandard& standard, ImageRange images);

// Checks each image against its checksum, and shows it to `visit` as PartWriter takes it.
using ImageVisitor = std::function<void(const ImageRecord&, std::span<const std::uint8_t> chunk)>;
void read_images(const PartStandard& standard, ImageRange images, const ImageVisitor& visit);

}  // namespace braggbench
