// Zeroed memory that a forked child shares with its parent, between two pages that fault.
#pragma once

#include <cstddef>
#include <new>

#include <sys/mman.h>
#include <unistd.h>

namespace braggbench {

class SharedMemory {
 public:
  // The size is rounded up to whole pages. Only those that are touched take up memory.
  explicit SharedMemory(std::size_t size_bytes)
      : page_bytes_(static_cast<std::size_t>(sysconf(_SC_PAGESIZE))),
        size_bytes_((size_bytes + page_bytes_ - 1) / page_bytes_ * page_bytes_),
        mapping_(mmap(nullptr, size_bytes_ + 2 * page_bytes_, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (mapping_ == MAP_FAILED) throw std::bad_alloc();
    mprotect(mapping_, page_bytes_, PROT_NONE);
    mprotect(data() + size_bytes_, page_bytes_, PROT_NONE);
  }
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory() { munmap(mapping_, size_bytes_ + 2 * page_bytes_); }

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(mapping_) + page_bytes_; }
  [[nodiscard]] std::size_t size_bytes() const { return size_bytes_; }

 private:
  std::size_t page_bytes_;
  std::size_t size_bytes_;
  void* mapping_;
};

}  // namespace braggbench
