// Short ways to say what FrameFile makes of a file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/images/frame_file.hpp"
#include "tests/helpers/inputs.hpp"

namespace braggbench::test {

using Pixels = std::vector<std::int32_t>;

inline Pixels stored_pixels(const FrameFile& file, std::uint32_t frame = 0) {
  Pixels pixels(file.shape().pixel_count());
  file.read(frame, pixels);
  return pixels;
}

inline Pixels masked_pixels(const FrameFile& file, std::uint32_t frame = 0) {
  Pixels pixels = stored_pixels(file, frame);
  file.mask_invalid(pixels);
  return pixels;
}

inline std::string refusal_of_frame(const std::filesystem::path& path, std::uint32_t frame = 0) {
  return refusal_of([&] { stored_pixels(FrameFile(path), frame); });
}

inline testing::Matcher<std::string> names(const std::string& file, const std::string& cause) {
  return testing::AllOf(testing::HasSubstr(file), testing::HasSubstr(cause));
}

}  // namespace braggbench::test
