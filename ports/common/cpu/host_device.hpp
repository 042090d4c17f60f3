// The device of a port that runs on the host.
#pragma once

#include <cstring>
#include <memory>

#include "ports/common/interface/device.hpp"

namespace braggbench::ports {

class HostBuffer final : public bb_buffer {
 public:
  // Its bytes are not set.
  explicit HostBuffer(std::size_t size_bytes)
      : bytes_(new std::byte[size_bytes]), size_bytes_(size_bytes) {}

  [[nodiscard]] std::byte* data() override { return bytes_.get(); }
  [[nodiscard]] std::size_t size_bytes() const override { return size_bytes_; }
  void write(std::size_t offset_bytes, const void* host, std::size_t size_bytes) override {
    std::memcpy(data() + offset_bytes, host, size_bytes);
  }
  void read(std::size_t offset_bytes, void* host, std::size_t size_bytes) override {
    std::memcpy(host, data() + offset_bytes, size_bytes);
  }

 private:
  std::unique_ptr<std::byte[]> bytes_;
  std::size_t size_bytes_;
};

class HostContext : public bb_context {
 public:
  void synchronize() override {}
  std::unique_ptr<bb_buffer> allocate(std::size_t size_bytes) override {
    auto buffer = std::make_unique<HostBuffer>(size_bytes);
    std::memset(buffer->data(), 0, size_bytes);
    return buffer;
  }
  std::unique_ptr<bb_buffer> mirror(const void* /*host*/, std::size_t /*size_bytes*/) override {
    return nullptr;
  }
};

struct SerialContext final : HostContext {
  SerialContext(const bb_options& /*options*/, bb_device& device) { device.threads = 1; }
};

}  // namespace braggbench::ports
