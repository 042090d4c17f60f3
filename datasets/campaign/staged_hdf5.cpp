#include "datasets/campaign/staged_hdf5.hpp"

#include <cstdio>
#include <cstring>
#include <vector>

#include <fcntl.h>
#include <hdf5.h>
#include <unistd.h>

#include "datasets/input_error.hpp"
#include "datasets/unfinished_files.hpp"

namespace braggbench {
namespace {

// By default the cache keeps the index of every chunk written, and so grows with the images.
hdf5::Handle access_with_small_cache() {
  hdf5::Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  hdf5::checked(H5Pget_mdc_config(access.id(), &cache));
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = cache.max_size = 1U << 16U;
  hdf5::checked(H5Pset_mdc_config(access.id(), &cache));
  return access;
}

}  // namespace

StagedHdf5::StagedHdf5(std::filesystem::path name) : path_(std::move(name += kUnfinishedEnding)) {
  const auto lock = hdf5::hold_library();
  const hdf5::Handle access = access_with_small_cache();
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

void StagedHdf5::commit(const std::filesystem::path& target) {
  write([](const hdf5::Handle& file) { hdf5::checked(H5Fflush(file.id(), H5F_SCOPE_GLOBAL)); });
  file_.reset();
  // A network file system may report a full disk only now.
  const int file = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  const bool is_stored = file >= 0 && fsync(file) == 0;
  if (file >= 0) close(file);
  if (!is_stored || std::rename(path_.c_str(), target.c_str()) != 0) reject_writing();
}

void StagedHdf5::reject_writing() const {
  const char* cause = errno != 0 ? std::strerror(errno) : "an HDF5 call failed";
  reject("cannot write {}: {}", path_.string(), cause);
}

void keep_hdf5_from_tidying_at_exit() { H5dont_atexit(); }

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

}  // namespace braggbench
