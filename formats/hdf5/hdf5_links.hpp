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

// The file that a link or a virtual dataset in `holder` means. Files that were moved together are
// still found.
std::filesystem::path file_meant(const std::filesystem::path& holder,
                                 const std::filesystem::path& name);

// From now on external links are followed through `open_file`, so confinement holds for them.
void open_linked_files_ourselves();
// Under confinement it refuses a dataset for which the library would open a file outside. Unless
// the library is to read its values, it may be a virtual one with sources inside.
void require_confined_storage(const Handle& dataset, bool is_read_by_library);

// The existing files that its external links, virtual datasets and external storage may mean.
// Nothing for a file that is not HDF5, and what can be found for a damaged one.
std::vector<std::filesystem::path> files_behind(const std::filesystem::path& path);

}  // namespace braggbench::hdf5
