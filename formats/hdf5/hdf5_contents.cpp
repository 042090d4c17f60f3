#include "formats/hdf5/hdf5_contents.hpp"

#include <hdf5.h>

#include "formats/hdf5/hdf5_crash.hpp"
#include "formats/hdf5/hdf5_links.hpp"

namespace braggbench::hdf5 {
namespace {

// read(type, memory) fills the memory with the one value, as H5Dread and H5Aread do.
template <class Read>
std::string one_text(const Handle& type, const Handle& space, Read read) {
  if (H5Tget_class(type.id()) != H5T_STRING || H5Sget_simple_extent_npoints(space.id()) != 1)
    return {};
  constexpr std::size_t kLongest = 1024;
  const bool is_variable = H5Tis_variable_str(type.id()) > 0;
  const Handle in_memory(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(in_memory.id(), is_variable ? H5T_VARIABLE : kLongest));
  checked(H5Tset_cset(in_memory.id(), H5Tget_cset(type.id())));
  if (!is_variable) {
    if (H5Tget_size(type.id()) > kLongest) return {};
    std::string text(kLongest + 1, '\0');
    checked(read(in_memory.id(), text.data()));
    text.resize(text.find('\0'));
    return text;
  }
  // The library can loop for ever on a damaged heap of strings.
  const std::shared_ptr<void> watch = watch_for_loop == nullptr ? nullptr : watch_for_loop();
  char* allocated = nullptr;
  checked(read(in_memory.id(), static_cast<void*>(&allocated)));
  const std::unique_ptr<char, decltype(&H5free_memory)> text(allocated, H5free_memory);
  return text ? text.get() : "";
}

}  // namespace

std::vector<std::string> Contents::members(const std::string& group) const {
  const hid_t opened = H5Gopen2(file_.id(), group.empty() ? "/" : group.c_str(), H5P_DEFAULT);
  if (opened < 0) return {};
  const Handle handle(opened);
  unsigned order = 0;
  checked(H5Pget_link_creation_order(Handle(H5Gget_create_plist(opened)).id(), &order));
  std::vector<std::string> paths;
  const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* found) -> herr_t {
    static_cast<std::vector<std::string>*>(found)->emplace_back(name);
    return 0;
  };
  checked(H5Literate(opened, order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, nullptr,
                     collect, &paths));
  for (std::string& path : paths) path = group + "/" + path;
  return paths;
}

bool Contents::has_link(const std::string& path) const {
  return H5Lexists(file_.id(), path.c_str(), H5P_DEFAULT) > 0;
}

bool Contents::has_empty(const std::string& path) const {
  const std::optional<Handle> found = dataset(path);
  return found && element_count(*found) == 0;
}

Contents::Image Contents::image_at(const std::string& path, std::size_t least_axes) const {
  const std::optional<Handle> found = dataset(path);
  if (!found || shape_of(*found).size() < least_axes) return Image::none;
  const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(found->id())).id());
  return kind == H5T_INTEGER ? Image::integers : kind == H5T_FLOAT ? Image::reals : Image::none;
}

std::vector<double> Contents::numbers(const std::string& path, std::int64_t most) const {
  const std::optional<Handle> found = dataset(path);
  if (!found) return {};
  require_confined_storage(*found, /*is_read_by_library=*/true);
  const std::int64_t count = element_count(*found);
  std::vector<double> values(count > 0 && count <= most ? count : 0);
  if (values.empty() ||
      H5Dread(found->id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0) {
    return {};
  }
  return values;
}

std::optional<std::array<double, 3>> Contents::vector_attribute(const std::string& path,
                                                                const char* name) const {
  const hid_t opened = H5Aopen_by_name(file_.id(), path.c_str(), name, H5P_DEFAULT, H5P_DEFAULT);
  if (opened < 0) return {};
  const Handle attribute(opened);
  std::array<double, 3> vector{};
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(opened)).id()) != 3 ||
      H5Aread(opened, H5T_NATIVE_DOUBLE, vector.data()) < 0) {
    return {};
  }
  return vector;
}

std::string Contents::text(const std::string& path) const {
  const std::optional<Handle> found = dataset(path);
  if (!found) return {};
  require_confined_storage(*found, /*is_read_by_library=*/true);
  return one_text(Handle(H5Dget_type(found->id())), Handle(H5Dget_space(found->id())),
                  [&](hid_t type, void* memory) {
                    return H5Dread(found->id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, memory);
                  });
}

std::string Contents::text_attribute(const std::string& path, const char* name) const {
  const hid_t opened = H5Aopen_by_name(file_.id(), path.c_str(), name, H5P_DEFAULT, H5P_DEFAULT);
  if (opened < 0) return {};
  const Handle attribute(opened);
  return one_text(Handle(H5Aget_type(opened)), Handle(H5Aget_space(opened)),
                  [&](hid_t type, void* memory) { return H5Aread(opened, type, memory); });
}

std::optional<Handle> Contents::dataset(const std::string& path) const {
  const hid_t opened = H5Dopen2(file_.id(), path.c_str(), H5P_DEFAULT);
  if (opened < 0) return {};
  Handle found(opened);
  require_confined_storage(found, /*is_read_by_library=*/false);
  return found;
}

}  // namespace braggbench::hdf5
