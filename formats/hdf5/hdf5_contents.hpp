// The groups, texts and small datasets of an HDF5 file, by their paths.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/hdf5/hdf5_pixels.hpp"

namespace braggbench::hdf5 {

// Use it while the library is held, and within a FileBeingRead. What is missing or of another kind
// gives an empty answer.
class Contents {
 public:
  enum class Image { none, integers, reals };

  explicit Contents(const std::filesystem::path& path) : path_(path), file_(open_file(path)) {}

  [[nodiscard]] Address address(const std::string& path) const { return {path_, path}; }
  [[nodiscard]] std::vector<std::string> all_paths() const { return paths_in(file_); }
  // Their paths, in h5py's order: of creation if the group keeps that, and otherwise by name. The
  // root's path is empty.
  [[nodiscard]] std::vector<std::string> members(const std::string& group) const;

  // True also of a link whose target is missing.
  [[nodiscard]] bool has_link(const std::string& path) const;
  [[nodiscard]] bool has_empty(const std::string& path) const;
  // What a dataset of at least so many axes holds.
  [[nodiscard]] Image image_at(const std::string& path, std::size_t least_axes = 2) const;

  // The values of a dataset that has at most so many.
  [[nodiscard]] std::vector<double> numbers(const std::string& path, std::int64_t most = 4) const;
  [[nodiscard]] std::optional<std::array<double, 3>> vector_attribute(const std::string& path,
                                                                      const char* name) const;
  [[nodiscard]] std::string text(const std::string& path) const;
  [[nodiscard]] std::string text_attribute(const std::string& path, const char* name) const;

 private:
  [[nodiscard]] std::optional<Handle> dataset(const std::string& path) const;

  std::filesystem::path path_;
  Handle file_;
};

}  // namespace braggbench::hdf5
