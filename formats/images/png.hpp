// PNG pictures.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace braggbench {

// Row by row, with one byte (grey) or three (red, green, blue) for each pixel.
std::string encode_png(std::span<const std::uint8_t> samples, std::uint32_t width,
                       std::uint32_t height);

}  // namespace braggbench
