#include "formats/hdf5/staged_hdf5.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <hdf5.h>
#include <unistd.h>

#include "formats/hdf5/deferred_chunks.hpp"
#include "support/file_guard.hpp"
#include "support/input_error.hpp"
#include "support/unfinished_files.hpp"

namespace braggbench {
namespace {

// By default the cache keeps the index of every chunk written, and so grows with the images.
hdf5::Handle access_with_small_cache() {
  hdf5::Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  hdf5::checked(H5Pget_mdc_config(access.id(), &cache));
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = cache.max_size = 1U << 14U;
  hdf5::checked(H5Pset_mdc_config(access.id(), &cache));
  return access;
}

hdf5::Handle options_for(Packing packing, const hdf5::Shape& shape) {
  hdf5::Handle options(H5Pcreate(H5P_DATASET_CREATE));
  hdf5::checked(H5Pset_obj_track_times(options.id(), false));
  if (packing == Packing::plain) return options;
  constexpr hsize_t kMostChunkPixels = 1U << 26U;  // a chunk must stay below 4 GB
  const std::array<hsize_t, 3> chunk{
      1, std::clamp<hsize_t>(kMostChunkPixels / shape.at(2), 1, shape.at(1)), shape.at(2)};
  hdf5::checked(H5Pset_chunk(options.id(), 3, chunk.data()));
  hdf5::checked(H5Pset_shuffle(options.id()));
  hdf5::checked(H5Pset_deflate(options.id(), 1));
  return options;
}

}  // namespace

StagedHdf5::StagedHdf5(std::filesystem::path name) : path_(std::move(name += kUnfinishedEnding)) {
  refuse_to_replace_input(path_);
  const auto lock = hdf5::hold_library();
  const hdf5::Handle access = access_with_small_cache();
  hdf5::allow_deferred_chunks(access);
  UnfinishedFiles unfinished;
  errno = 0;
  const hid_t file = H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id());
  if (file < 0) reject_writing();
  file_.emplace(file);
  unfinished.add(path_);
}

StagedHdf5::~StagedHdf5() {
  file_.reset();
  std::remove(path_.c_str());
  UnfinishedFiles().forget(path_);
}

void StagedHdf5::close() {
  if (!file_) return;
  write([](const hdf5::Handle& file) { hdf5::checked(H5Fflush(file.id(), H5F_SCOPE_GLOBAL)); });
  file_.reset();
  // A network file system may report a full disk only now.
  const int file = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  const bool is_stored = file >= 0 && fsync(file) == 0;
  if (file >= 0) ::close(file);
  if (!is_stored) reject_writing();
}

void StagedHdf5::commit(const std::filesystem::path& target) {
  close();
  refuse_to_replace_input(target);
  if (std::rename(path_.c_str(), target.c_str()) != 0) reject_writing();
}

void StagedHdf5::reject_writing() const {
  const char* cause = errno != 0 ? std::strerror(errno) : "an HDF5 call failed";
  reject("cannot write {}: {}", path_.string(), cause);
}

hdf5::Handle rows_of(const hdf5::Shape& shape, std::uint64_t first, std::uint64_t count) {
  std::vector<hsize_t> start(shape.size());
  std::vector<hsize_t> sizes(shape.begin(), shape.end());
  start.front() = first;
  sizes.front() = count;
  hdf5::Handle space = hdf5::dataspace(shape);
  hdf5::checked(H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, start.data(), nullptr, sizes.data(),
                                    nullptr));
  return space;
}

template <class T>
ImageTable<T>::ImageTable(const hdf5::Handle& file, const std::string& path, hdf5::Shape shape,
                          Packing packing)
    : shape_(std::move(shape)),
      dataset_(H5Dcreate2(file.id(), path.c_str(), hdf5::type_of<T>(), hdf5::dataspace(shape_).id(),
                          H5P_DEFAULT, options_for(packing, shape_).id(), H5P_DEFAULT)) {}

template <class T>
void ImageTable<T>::write(std::uint64_t first_image, std::span<const T> values) const {
  hdf5::Shape written = shape_;
  written.front() = values.size() / (hdf5::element_count(shape_) / shape_.front());
  hdf5::checked(H5Dwrite(dataset_.id(), hdf5::type_of<T>(), hdf5::dataspace(written).id(),
                         rows_of(shape_, first_image, written.front()).id(), H5P_DEFAULT,
                         values.data()));
  hdf5::checked(H5Dflush(dataset_.id()));  // closing could not say that this failed
}

template class ImageTable<double>;
template class ImageTable<std::int32_t>;
template class ImageTable<std::uint64_t>;

}  // namespace braggbench
