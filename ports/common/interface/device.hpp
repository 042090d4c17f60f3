// What each port implements for its device: a queue of work and memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "model/port.h"

struct bb_buffer {
  bb_buffer() = default;
  bb_buffer(const bb_buffer&) = delete;
  bb_buffer& operator=(const bb_buffer&) = delete;
  virtual ~bb_buffer() = default;

  // The address that kernels use.
  [[nodiscard]] virtual std::byte* data() = 0;
  [[nodiscard]] virtual std::size_t size_bytes() const = 0;
  virtual void write(std::size_t offset_bytes, const void* host, std::size_t size_bytes) = 0;
  virtual void read(std::size_t offset_bytes, void* host, std::size_t size_bytes) = 0;
  // Returns the kind of its memory, as `lend_buffer` in port.h does.
  virtual std::uint32_t lend() { return BB_HOST_MEMORY; }
};

// This one is for buffers that the host can read where they are.
struct bb_reader {
  bb_reader() = default;
  bb_reader(const bb_reader&) = delete;
  bb_reader& operator=(const bb_reader&) = delete;
  virtual ~bb_reader() = default;

  virtual const void* read(bb_buffer& buffer) { return buffer.data(); }
};

struct bb_context {
  bb_context() = default;
  bb_context(const bb_context&) = delete;
  bb_context& operator=(const bb_context&) = delete;
  virtual ~bb_context() = default;

  virtual void synchronize() = 0;
  virtual std::unique_ptr<bb_buffer> allocate(std::size_t size_bytes) = 0;
  // A copy for kernels to read, or nothing if they can read the host's memory where it is.
  virtual std::unique_ptr<bb_buffer> mirror(const void* host, std::size_t size_bytes) = 0;
  virtual std::unique_ptr<bb_reader> make_reader(std::size_t /*size_bytes*/) {
    return std::make_unique<bb_reader>();
  }

  // A kernel leaves a few numbers here, which the host reads after `synchronize` without a copy.
  using Mailbox = std::array<std::uint64_t, 8>;
  virtual Mailbox& mailbox() { return mailbox_; }

  // Each once, in the order of their first launches.
  virtual std::vector<bb_function> launched_functions() { return {}; }
  virtual std::optional<bb_operations> measure_ceilings() { return std::nullopt; }

 private:
  Mailbox mailbox_{};
};

namespace braggbench::ports {

// Any other exception becomes BB_ERROR.
struct Refusal : std::runtime_error {
  Refusal(bb_status refusal_status, const std::string& reason)
      : std::runtime_error(reason), status(refusal_status) {}
  bb_status status;
};

struct BufferRange {
  bb_buffer* buffer = nullptr;
  std::size_t offset_bytes = 0;
  std::size_t size_bytes = 0;
};

// Keeps arrays where kernels can read them, until it is cleared.
class DeviceArrays {
 public:
  explicit DeviceArrays(bb_context& context) : context_(context) {}

  // For an array that outlives its use.
  template <class T>
  const T* place(const T* host, std::size_t count) {
    if (host == nullptr || count == 0) return nullptr;
    const std::shared_ptr<bb_buffer> copy = context_.mirror(host, count * sizeof(T));
    if (!copy) return host;
    kept_.push_back(copy);
    return reinterpret_cast<const T*>(copy->data());
  }

  template <class T>
  const T* place(std::vector<T> values) {
    const auto owned = std::make_shared<std::vector<T>>(std::move(values));
    kept_.push_back(owned);
    return place(owned->data(), owned->size());
  }

  // Small arrays in one copy, since each copy to a GPU takes several microseconds.
  template <class... T>
  std::tuple<const T*...> place_together(const std::vector<T>&... arrays) {
    struct alignas(16) Block {
      std::byte bytes[16];
    };
    const auto blocks_for = [](const auto& array) {
      return array.size() * sizeof array[0] / sizeof(Block) + 1;
    };
    std::vector<Block> blocks((blocks_for(arrays) + ...));
    Block* end = blocks.data();
    ((std::copy(arrays.begin(), arrays.end(), reinterpret_cast<T*>(end)),
      end += blocks_for(arrays)),
     ...);
    const Block* next = place(std::move(blocks));
    return {reinterpret_cast<const T*>(std::exchange(next, next + blocks_for(arrays)))...};
  }

  template <class T>
  const T* place(const bb_input& input, std::size_t count) {
    if (input.buffer == nullptr) return place(static_cast<const T*>(input.host), count);
    if (input.buffer->size_bytes() < count * sizeof(T)) {
      throw std::invalid_argument("an input buffer is too small for the problem");
    }
    return reinterpret_cast<const T*>(input.buffer->data());
  }

  // Room for kernels to fill.
  template <class T>
  T* allocate(std::size_t count) {
    if (count == 0) return nullptr;
    const std::shared_ptr<bb_buffer> buffer = context_.allocate(count * sizeof(T));
    kept_.push_back(buffer);
    return reinterpret_cast<T*>(buffer->data());
  }

  // Whether the arrays are copies, which stay good when the caller's own go away.
  [[nodiscard]] bool holds_copies() const { return !kept_.empty(); }
  void clear() { kept_.clear(); }

 private:
  bb_context& context_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace braggbench::ports
