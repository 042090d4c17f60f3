#include "formats/hdf5/hdf5.hpp"

#include <algorithm>
#include <cerrno>
#include <functional>
#include <numeric>
#include <type_traits>

#include <hdf5.h>

#include "formats/hdf5/deferred_chunks.hpp"
#include "support/file_guard.hpp"
#include "support/input_error.hpp"

namespace braggbench::hdf5 {
namespace {

Handle text_type(std::size_t bytes = H5T_VARIABLE) {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type.id(), bytes));
  checked(H5Tset_cset(type.id(), H5T_CSET_UTF8));
  return type;
}

Handle write_dataset(hid_t parent, const std::string& name, hid_t type, const void* values,
                     const Shape& shape) {
  const Handle options(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_obj_track_times(options.id(), false));
  if (shape.size() >= 2 && shape.front() > 0) {
    std::vector<hsize_t> chunk(shape.begin(), shape.end());
    hsize_t& rows = chunk[chunk.size() - 2];
    rows = std::clamp<hsize_t>((1U << 20U) / chunk.back(), 1, rows);
    if (chunk.size() == 3)
      chunk[0] = std::clamp<hsize_t>((1U << 20U) / (chunk[1] * chunk[2]), 1, chunk[0]);
    checked(H5Pset_chunk(options.id(), static_cast<int>(chunk.size()), chunk.data()));
    checked(H5Pset_shuffle(options.id()));
    checked(H5Pset_deflate(options.id(), 1));
  }
  Handle dataset(H5Dcreate2(parent, name.c_str(), type, dataspace(shape).id(), H5P_DEFAULT,
                            options.id(), H5P_DEFAULT));
  checked(H5Dwrite(dataset.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  return dataset;
}

void write_attribute(hid_t owner, const std::string& name, hid_t type, const void* values,
                     const Shape& shape) {
  const Handle attribute(
      H5Acreate2(owner, name.c_str(), type, dataspace(shape).id(), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute.id(), type, values));
}

void silence_library() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

Handle create_in_memory() {
  silence_library();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(access.id(), 1U << 20U, false));
  return Handle(H5Fcreate("braggbench-in-memory", H5F_ACC_TRUNC, H5P_DEFAULT, access.id()));
}

}  // namespace

template <class T>
std::int64_t type_of() {
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, std::uint8_t>) return H5T_NATIVE_UINT8;
  if constexpr (std::is_same_v<T, std::uint64_t>) return H5T_NATIVE_UINT64;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
  return std::is_signed_v<T> ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32;
}

template std::int64_t type_of<double>();
template std::int64_t type_of<std::uint8_t>();
template std::int64_t type_of<std::int32_t>();
template std::int64_t type_of<std::uint32_t>();
template std::int64_t type_of<std::int64_t>();
template std::int64_t type_of<std::uint64_t>();

void LibraryMutex::lock() {
  mutex_.lock();
  silence_library();  // each thread has a setting of its own
}

void LibraryMutex::unlock() {
  const int cause = errno;
  H5Eclear2(H5E_DEFAULT);  // a thread that ends would leak its messages
  errno = cause;
  mutex_.unlock();
}

std::unique_lock<LibraryMutex> hold_library() {
  static LibraryMutex library;
  return std::unique_lock(library);
}

Handle::Handle(std::int64_t id)
    : id_(new std::int64_t(checked(id)), [](const std::int64_t* owned) {
        const auto lock = hold_library();
        // If a dataset's last write fails, H5Idec_ref keeps its identifier, with nothing behind it.
        H5Iget_type(*owned) == H5I_DATASET ? H5Dclose(*owned) : H5Idec_ref(*owned);
        delete owned;
      }) {}

bool is_hdf5_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  const auto lock = hold_library();
  return H5Fis_hdf5(path.c_str()) > 0;
}

Handle open_file(const std::filesystem::path& path) {
  note_input(path);
  const auto lock = hold_library();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  allow_deferred_chunks(access);
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id());
  if (file >= 0) return Handle(file);
  // Some detectors' writers keep their files open in the mode that allows readers.
  const hid_t growing = H5Fopen(path.c_str(), H5F_ACC_RDONLY | H5F_ACC_SWMR_READ, access.id());
  if (growing >= 0) return Handle(growing);
  reject("{} is not a readable HDF5 file{}", path.string(),
         is_hdf5_file(path) ? ": it is cut short, damaged or still being written" : "");
}

std::vector<std::string> paths_in(const Handle& file) {
  std::vector<std::string> paths;
  const auto collect = [](hid_t, const char* path, const H5L_info_t*, void* found) -> herr_t {
    static_cast<std::vector<std::string>*>(found)->push_back(std::string("/") + path);
    return 0;
  };
  checked(H5Lvisit(file.id(), H5_INDEX_NAME, H5_ITER_INC, collect, &paths));
  return paths;
}

Shape shape_of(const Handle& dataset) {
  const Handle space(H5Dget_space(dataset.id()));
  std::vector<hsize_t> sizes(checked(H5Sget_simple_extent_ndims(space.id())));
  checked(H5Sget_simple_extent_dims(space.id(), sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

std::uint64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

std::int64_t element_count(const Handle& dataset) {
  return H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset.id())).id());
}

Handle dataspace(const Shape& shape) {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return Handle(shape.empty()
                    ? H5Screate(H5S_SCALAR)
                    : H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

Node Node::add_group(const std::string& name) const {
  return Node(Handle(H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
}

Node Node::add(const std::string& name, const std::string& text) const {
  const char* characters = text.c_str();
  return Node(write_dataset(id(), name, text_type().id(), &characters, {}));
}

void Node::add_fixed_text(const std::string& name, const std::string& text) const {
  const Handle type = text_type(text.size() + 1);
  write_dataset(id(), name, type.id(), text.c_str(), {});
}

template <class T>
Node Node::add(const std::string& name, const T* values, const Shape& shape) const {
  return Node(write_dataset(id(), name, type_of<T>(), values, shape));
}

const Node& Node::set(const std::string& attribute, const std::string& text) const {
  const char* characters = text.c_str();
  write_attribute(id(), attribute, text_type().id(), &characters, {});
  return *this;
}

const Node& Node::set_texts(const std::string& attribute,
                            const std::vector<std::string>& texts) const {
  std::vector<const char*> characters;
  characters.reserve(texts.size());
  for (const std::string& text : texts) characters.push_back(text.c_str());
  write_attribute(id(), attribute, text_type().id(), characters.data(), {texts.size()});
  return *this;
}

template <class T>
const Node& Node::set(const std::string& attribute, const T* values, const Shape& shape) const {
  write_attribute(id(), attribute, type_of<T>(), values, shape);
  return *this;
}

template Node Node::add(const std::string&, const double*, const Shape&) const;
template Node Node::add(const std::string&, const std::int32_t*, const Shape&) const;
template Node Node::add(const std::string&, const std::uint32_t*, const Shape&) const;
template Node Node::add(const std::string&, const std::uint8_t*, const Shape&) const;
template Node Node::add(const std::string&, const std::int64_t*, const Shape&) const;
template Node Node::add(const std::string&, const std::uint64_t*, const Shape&) const;
template const Node& Node::set(const std::string&, const double*, const Shape&) const;
template const Node& Node::set(const std::string&, const std::int32_t*, const Shape&) const;

MemoryFile::MemoryFile() : Node(create_in_memory()) {}

std::string MemoryFile::bytes() const {
  checked(H5Fflush(id(), H5F_SCOPE_GLOBAL));
  std::string image(checked(H5Fget_file_image(id(), nullptr, 0)), '\0');
  checked(H5Fget_file_image(id(), image.data(), image.size()));
  return image;
}

Reader::Reader(const std::filesystem::path& path) : name_(path), file_(open_file(path)) {}

std::vector<FloatDataset> Reader::float_datasets() const {
  std::vector<std::string> paths;
  try {
    paths = paths_in(file_);
  } catch (const Failure&) {
    reject("{} is damaged: its contents cannot be listed", name_);
  }
  std::vector<FloatDataset> datasets;
  for (const std::string& path : paths) {
    const hid_t opened = H5Dopen2(file_.id(), path.c_str(), H5P_DEFAULT);
    if (opened < 0) continue;  // a group, or a link to nowhere
    const Handle dataset(opened);
    const Handle type(H5Dget_type(opened));
    if (H5Tget_class(type.id()) != H5T_FLOAT) continue;
    datasets.push_back({path, shape_of(dataset), H5Tget_size(type.id()) <= 4});
  }
  return datasets;
}

std::vector<double> Reader::read(const FloatDataset& dataset) const {
  std::vector<double> values(element_count(dataset.shape));
  const Handle opened(H5Dopen2(file_.id(), dataset.path.c_str(), H5P_DEFAULT));
  if (H5Dread(opened.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0) {
    reject("{}: cannot read {}; it is damaged, or needs a compression plug-in", name_,
           dataset.path);
  }
  return values;
}

int Reader::attribute_or(const std::string& name, int fallback) const {
  if (H5Aexists(file_.id(), name.c_str()) <= 0) return fallback;
  const Handle attribute(H5Aopen(file_.id(), name.c_str(), H5P_DEFAULT));
  int value = 0;
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.id())).id()) != 1 ||
      H5Aread(attribute.id(), H5T_NATIVE_INT, &value) < 0) {
    reject("{}: the attribute {} is not one integer", name_, name);
  }
  return value;
}

}  // namespace braggbench::hdf5
