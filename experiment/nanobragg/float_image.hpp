// Images of real numbers: nanoBragg's bare float32 file, and datasets in HDF5.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "model/experiment.hpp"
#include "support/files.hpp"

namespace braggbench {

// Refuses an image that would hold infinities in that file.
void require_float32_range(std::span<const double> photons, const std::string& file);

std::string encode_float_image(std::span<const double> photons);

struct StoredImage {
  std::vector<double> values;
  bool is_float32 = true;
};

// Recognises the format by content. In HDF5 it takes `dataset`, if that is not empty; else the
// NeXus image; else the only dataset of the detector's shape.
StoredImage read_stored_image(const std::filesystem::path& path, const Detector& detector,
                              const std::string& dataset = {});
StoredImage read_npy_image(const InputFile& file, const Detector& detector);

}  // namespace braggbench
