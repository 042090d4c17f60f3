// An array on the device whose length is only known during a run.
#pragma once

#include <cstddef>
#include <memory>

#include "ports/common/arithmetic/steps.hpp"
#include "ports/common/interface/device.hpp"

namespace braggbench::ports {

template <class T>
class DeviceVector {
 public:
  explicit DeviceVector(bb_context& context) : context_(&context) {}

  // The contents are lost if it outgrows its capacity.
  T* resize(std::size_t size) {
    if (size > capacity()) buffer_ = context_->allocate(size * sizeof(T));
    size_ = size;
    return data();
  }

  [[nodiscard]] T* data() const {
    return buffer_ ? reinterpret_cast<T*>(buffer_->data()) : nullptr;
  }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const {
    return buffer_ ? buffer_->size_bytes() / sizeof(T) : 0;
  }
  [[nodiscard]] BufferRange range() const { return {buffer_.get(), 0, size_ * sizeof(T)}; }

 private:
  bb_context* context_;
  std::unique_ptr<bb_buffer> buffer_;
  std::size_t size_ = 0;
};

template <class Device, class T>
T* filled(const Device& device, DeviceVector<T>& vector, std::size_t size, T value) {
  each_short(device, size, Fill<T>{vector.resize(size), value});
  return vector.data();
}

}  // namespace braggbench::ports
