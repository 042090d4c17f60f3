#include "formats/images/png.hpp"

#include <stdexcept>

#include <fmt/core.h>
#include <png.h>

namespace braggbench {

std::string encode_png(std::span<const std::uint8_t> samples, std::uint32_t width,
                       std::uint32_t height) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = height;
  image.format = samples.size() == std::size_t{width} * height ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, samples.data(), 0, nullptr) == 0) {
    throw std::runtime_error(fmt::format("cannot encode a PNG image: {}", image.message));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace braggbench
