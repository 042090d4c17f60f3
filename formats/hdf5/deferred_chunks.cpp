#include "formats/hdf5/deferred_chunks.hpp"

#include <cerrno>
#include <optional>
#include <vector>

#include <hdf5.h>
#include <unistd.h>
#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

namespace braggbench::hdf5 {
namespace {

// The chunk that is being passed through the library, and its place in the file.
thread_local const void* deferred_bytes = nullptr;
thread_local std::size_t deferred_size_bytes = 0;
thread_local std::optional<std::uint64_t> deferred_offset;

const H5FD_class_t& posix_driver() {
  static const H5FD_class_t driver = [] {
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_fapl_sec2(access.id()));
    H5FD_t* any_file = H5FDopen("/dev/null", H5F_ACC_RDONLY, access.id(), HADDR_UNDEF);
    if (any_file == nullptr) throw Failure();
    const H5FD_class_t copy = *any_file->cls;
    checked(H5FDclose(any_file));
    return copy;
  }();
  return driver;
}

herr_t write_unless_deferred(H5FD_t* file, H5FD_mem_t kind, hid_t transfer, haddr_t offset,
                             std::size_t size_bytes, const void* bytes) {
  if (bytes != deferred_bytes)
    return posix_driver().write(file, kind, transfer, offset, size_bytes, bytes);
  deferred_offset = offset;
  return 0;
}

herr_t read_unless_deferred(H5FD_t* file, H5FD_mem_t kind, hid_t transfer, haddr_t offset,
                            std::size_t size_bytes, void* bytes) {
  if (bytes != deferred_bytes)
    return posix_driver().read(file, kind, transfer, offset, size_bytes, bytes);
  deferred_offset = offset;
  return size_bytes == deferred_size_bytes ? 0 : -1;
}

int descriptor_of(const Handle& file) {
  void* descriptor = nullptr;
  checked(H5Fget_vfd_handle(file.id(), H5P_DEFAULT, &descriptor));
  return *static_cast<int*>(descriptor);
}

}  // namespace

void allow_deferred_chunks(const Handle& access) {
  static const hid_t driver = [] {
    H5FD_class_t deferring = posix_driver();
    deferring.read = read_unless_deferred;
    deferring.write = write_unless_deferred;
    return H5FDregister(&deferring);
  }();
  checked(H5Pset_driver(access.id(), driver, nullptr));
}

int ReservedChunk::fill(std::span<const std::uint8_t> chunk) const {
  for (std::size_t done = 0; done < chunk.size();) {
    const ssize_t written = pwrite(descriptor, &chunk[done], chunk.size() - done,
                                   static_cast<off_t>(offset_bytes + done));
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) done += written;
  }
  return 0;
}

ReservedChunk reserve_chunk(const Handle& file, const Handle& dataset, const Shape& start,
                            std::span<const std::uint8_t> chunk) {
  const std::vector<hsize_t> first(start.begin(), start.end());
  deferred_bytes = chunk.data();
  deferred_offset.reset();
  const herr_t status =
      H5Dwrite_chunk(dataset.id(), H5P_DEFAULT, 0, first.data(), chunk.size(), chunk.data());
  deferred_bytes = nullptr;
  if (status < 0 || !deferred_offset) throw Failure();
  return {descriptor_of(file), *deferred_offset};
}

std::uint32_t read_chunk(const Handle& dataset, const Shape& start, std::span<std::byte> chunk,
                         std::unique_lock<LibraryMutex> lock) {
  const int descriptor = descriptor_of(Handle(H5Iget_file_id(dataset.id())));
  const std::vector<hsize_t> first(start.begin(), start.end());
  std::uint32_t skipped_filters = 0;
  deferred_bytes = chunk.data();
  deferred_size_bytes = chunk.size();
  deferred_offset.reset();
  const herr_t status =
      H5Dread_chunk(dataset.id(), H5P_DEFAULT, first.data(), &skipped_filters, chunk.data());
  deferred_bytes = nullptr;
  if (status < 0 || !deferred_offset) throw Failure();
  lock.unlock();

  for (std::uint64_t done = 0; done < chunk.size();) {
    const ssize_t count = pread(descriptor, &chunk[done], chunk.size() - done,
                                static_cast<off_t>(*deferred_offset + done));
    if (count == 0 || (count < 0 && errno != EINTR)) throw Failure();
    if (count > 0) done += count;
  }
  return skipped_filters;
}

}  // namespace braggbench::hdf5
