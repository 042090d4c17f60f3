#include "formats/hdf5/hdf5_links.hpp"

#include <array>
#include <climits>
#include <cstring>
#include <set>

#include <hdf5.h>
#if H5_VERSION_GE(1, 13, 0)
#include <H5Ldevelop.h>
#endif

#include "formats/hdf5/hdf5_crash.hpp"
#include "support/confinement.hpp"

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

fs::path file_of(hid_t object) {
  std::string name(checked(H5Fget_name(object, nullptr, 0)), '\0');
  checked(H5Fget_name(object, name.data(), name.size() + 1));
  return name;
}

hid_t follow_link(const char* /*name*/, hid_t group, const void* value, std::size_t value_bytes,
                  hid_t /*access*/, hid_t /*transfer*/) {
  constexpr int kMostLinksInChain = 8;
  thread_local int depth = 0;
  const char* file = nullptr;
  const char* object = nullptr;
  if (depth == kMostLinksInChain ||
      H5Lunpack_elink_val(value, value_bytes, nullptr, &file, &object) < 0)
    return -1;
  hid_t opened = -1;
  ++depth;
  try {
    opened = H5Oopen(open_file(file_meant(file_of(group), file)).id(), object, H5P_DEFAULT);
  } catch (const std::exception&) {
    opened = -1;  // the caller names the link
  }
  --depth;
  return opened;
}

ssize_t copy_link_value(const char* /*name*/, const void* value, std::size_t value_bytes,
                        void* room, std::size_t room_bytes) {
  if (room != nullptr) std::memcpy(room, value, std::min(value_bytes, room_bytes));
  return static_cast<ssize_t>(value_bytes);
}

}  // namespace

fs::path file_meant(const fs::path& holder, const fs::path& name) {
  if (name == ".") return holder;
  std::error_code ignored;
  fs::path as_named = holder.parent_path() / name;
  fs::path beside = fs::canonical(holder, ignored).parent_path() / name.filename();
  const bool is_there = may_be_read(as_named) && fs::exists(as_named, ignored);
  return !is_there && fs::exists(beside, ignored) ? beside : as_named;
}

void open_linked_files_ourselves() {
  const H5L_class_t link{
      H5L_LINK_CLASS_T_VERS, H5L_TYPE_EXTERNAL, "external",     nullptr, nullptr, nullptr,
      follow_link,           nullptr,           copy_link_value};
  checked(H5Lregister(&link));
}

void require_confined_storage(const Handle& dataset, bool is_read_by_library) {
  if (!inputs_are_confined()) return;
  const fs::path file = file_of(dataset.id());
  const Handle creation(H5Dget_create_plist(dataset.id()));
  const bool is_virtual = H5Pget_layout(creation.id()) == H5D_VIRTUAL;
  if (H5Pget_external_count(creation.id()) != 0 || (is_virtual && is_read_by_library))
    reject_trespass(
        file.string() +
        " keeps values in other files in a way that may lead out of the folder that is served");
  std::set<std::string> names;
  add_storage_names(dataset, names);
  for (const std::string& name : names) require_confined(file_meant(file, name));
}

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
