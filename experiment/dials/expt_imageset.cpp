#include "experiment/dials/expt_imageset.hpp"

#include <algorithm>
#include <string>

#include "support/file_guard.hpp"
#include "support/input_error.hpp"

namespace braggbench::expt {
namespace {

namespace fs = std::filesystem;

PixelFiles read_pixel_files(const JsonNode& imageset, const fs::path& folder) {
  const auto path_of = [&](const char* key) {
    return imageset.has(key) ? folder / imageset[key].text() : fs::path();
  };
  return {path_of("mask"), path_of("gain"), path_of("pedestal")};
}

// The last run of # in the file's name becomes the number.
fs::path numbered(const fs::path& pattern, std::int64_t number) {
  std::string name = pattern.filename();
  const std::size_t end = name.rfind('#') + 1;
  const std::size_t start = name.find_last_not_of('#', end - 1) + 1;
  name.replace(start, end - start, fmt::format("{:0{}}", number, end - start));
  return pattern.parent_path() / name;
}

}  // namespace

std::set<fs::path> PixelFiles::paths() const {
  std::set<fs::path> named{mask, gain, pedestal};
  named.erase(fs::path());
  return named;
}

std::vector<Image> read_images(const JsonNode& imageset, std::optional<ImageRange> scanned,
                               const fs::path& folder) {
  const bool has_template = imageset.has("template");
  if (!has_template && !imageset.has("images")) imageset.reject_value("names no image files");
  if (!scanned && has_template) imageset.reject_value("has a template, but no scan numbers it");
  if (!scanned && imageset["images"].size() > 1)
    imageset.reject_value("has several images, and no scan says which holds the crystal");
  const ImageRange range = scanned.value_or(ImageRange{});

  // A list holds either the images of the scan, or all from the first on.
  const auto entry = [&](const JsonNode& list, std::int64_t number) {
    return list.item(std::ssize(list) == range.count ? number - range.first : number - 1);
  };
  const bool has_indices = imageset.has("single_file_indices");
  const PixelFiles pixel_files = read_pixel_files(imageset, folder);
  std::vector<Image> images;
  for (std::int64_t number = range.first; number < range.first + range.count; ++number) {
    const JsonNode name = has_template ? imageset["template"] : entry(imageset["images"], number);
    Image& image = images.emplace_back(Image{folder / name.text(), 0, pixel_files});
    if (has_indices && (!has_template || imageset["single_file_indices"].size() ==
                                             static_cast<std::size_t>(range.count))) {
      image.frame = entry(imageset["single_file_indices"], number).integer(0, INT32_MAX);
    } else if (has_template && image.file.filename().string().find('#') != std::string::npos) {
      image.file = numbered(image.file, number);
    } else if (has_template) {  // one file holds all images, whose numbers start at 1 or 0
      image.frame = number - std::min<std::int64_t>(range.first, 1);
    }
    note_input(image.file);  // also one that is excluded, or of a lattice that is not used
  }
  for (const fs::path& path : pixel_files.paths()) note_input(path);
  return images;
}

}  // namespace braggbench::expt
