// The program's `operator new`, which its ports use too. It refuses a large array that cannot fit,
// with the figures, where no earlier check has foreseen it.
#include <cstdlib>
#include <new>
#include <stdexcept>

#include <fmt/core.h>

#include "support/address_sanitizer.hpp"
#include "support/host_memory.hpp"

// AddressSanitizer needs its own.
#if !BRAGGBENCH_ASAN

namespace {

// The check takes microseconds, and filling so many bytes milliseconds.
constexpr std::size_t kCheckedBytes = std::size_t{1} << 24U;

class OutOfMemory : public std::bad_alloc {
 public:
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing): version 14 takes the member for a temporary
  explicit OutOfMemory(const std::string& figures) : figures_(figures) {}
  [[nodiscard]] const char* what() const noexcept override { return figures_.what(); }

 private:
  std::runtime_error figures_;  // a string whose copying cannot throw
};

}  // namespace

void* operator new(std::size_t size_bytes) {
  const bool is_large = size_bytes >= kCheckedBytes;
  if (is_large) {
    if (const auto shortage = braggbench::memory_shortage(static_cast<double>(size_bytes)))
      throw OutOfMemory(*shortage);
  }
  if (void* memory = std::malloc(size_bytes == 0 ? 1 : size_bytes)) return memory;
  if (!is_large) throw std::bad_alloc();
  throw OutOfMemory(fmt::format("the system refused {} more bytes", size_bytes));
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size_bytes*/) noexcept { std::free(memory); }

#endif
