// The other files that an HDF5 file refers to.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "formats/hdf5/hdf5.hpp"

namespace braggbench::hdf5 {

// As the link names it. Empty unless `path` is an external link.
std::string linked_file(const Handle& file, const std::string& path);

// Of the source `n` of a virtual dataset, given the dataset's creation properties.
std::string virtual_source_file(const Handle& creation, std::size_t n);

// The existing files that its external links, virtual datasets and external storage may mean.
// Nothing for a file that is not HDF5, and what can be found for a damaged one.
std::vector<std::filesystem::path> files_behind(const std::filesystem::path& path);

}  // namespace braggbench::hdf5
