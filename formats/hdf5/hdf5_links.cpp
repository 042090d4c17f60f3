#include "formats/hdf5/hdf5_links.hpp"

#include <array>
#include <climits>
#include <set>

#include <hdf5.h>

#include "formats/hdf5/hdf5_crash.hpp"

namespace braggbench::hdf5 {
namespace {

namespace fs = std::filesystem;

void add_storage_names(const Handle& dataset, std::set<std::string>& names) {
  const Handle creation(H5Dget_create_plist(dataset.id()));
  std::size_t source_count = 0;
  if (H5Pget_layout(creation.id()) == H5D_VIRTUAL)
    checked(H5Pget_virtual_count(creation.id(), &source_count));
  for (std::size_t n = 0; n < source_count; ++n) names.insert(virtual_source_file(creation, n));
  for (int n = 0; n < H5Pget_external_count(creation.id()); ++n) {
    std::array<char, PATH_MAX + 1> name{};
    checked(H5Pget_external(creation.id(), n, PATH_MAX, name.data(), nullptr, nullptr));
    names.insert(name.data());
  }
}

std::set<std::string> names_of_other_files(const fs::path& path) {
  std::set<std::string> names;
  const FileBeingRead reading(path);
  const auto lock = hold_library();
  try {
    const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    for (const std::string& link : paths_in(file)) {
      if (const std::string name = linked_file(file, link); !name.empty()) {
        names.insert(name);
      } else if (const hid_t id = H5Dopen2(file.id(), link.c_str(), H5P_DEFAULT); id >= 0) {
        add_storage_names(Handle(id), names);
      }
    }
  } catch (const Failure&) {
    return names;  // whoever reads the file says what is wrong with it
  }
  return names;
}

}  // namespace

std::string linked_file(const Handle& file, const std::string& path) {
  H5L_info_t link{};
  if (H5Lget_info(file.id(), path.c_str(), &link, H5P_DEFAULT) < 0 ||
      link.type != H5L_TYPE_EXTERNAL) {
    return {};
  }
  std::vector<char> value(link.u.val_size);
  const char* name = nullptr;
  checked(H5Lget_val(file.id(), path.c_str(), value.data(), value.size(), H5P_DEFAULT));
  checked(H5Lunpack_elink_val(value.data(), value.size(), nullptr, &name, nullptr));
  return name;
}

std::string virtual_source_file(const Handle& creation, std::size_t n) {
  std::string name(checked(H5Pget_virtual_filename(creation.id(), n, nullptr, 0)), '\0');
  checked(H5Pget_virtual_filename(creation.id(), n, name.data(), name.size() + 1));
  return name;
}

std::vector<fs::path> files_behind(const fs::path& path) {
  if (!is_hdf5_file(path)) return {};
  std::vector<fs::path> files;
  for (const fs::path name : names_of_other_files(path)) {
    // HDF5 tries a name beside the file, beside a link to it, and in the working folder.
    for (const fs::path& folder :
         {fs::canonical(path).parent_path(), path.parent_path(), fs::path()}) {
      for (const fs::path& candidate : {folder / name, folder / name.filename()}) {
        std::error_code ignored;
        if (fs::is_regular_file(candidate, ignored)) files.push_back(fs::canonical(candidate));
      }
    }
  }
  return files;
}

}  // namespace braggbench::hdf5
