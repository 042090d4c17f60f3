// The device of a port that runs on the host.
#pragma once

#include <cstring>
#include <memory>
#include <vector>

#include "ports/common/device.hpp"

namespace braggbench::ports {

class HostBuffer final : public bb_buffer {
 public:
  explicit HostBuffer(std::size_t size_bytes) : bytes_(size_bytes) {}

  [[nodiscard]] std::byte* data() override { return bytes_.data(); }
  [[nodiscard]] std::size_t size_bytes() const override { return bytes_.size(); }
  void write(std::size_t offset_bytes, const void* host, std::size_t size_bytes) override {
    std::memcpy(bytes_.data() + offset_bytes, host, size_bytes);
  }
  void read(std::size_t offset_bytes, void* host, std::size_t size_bytes) override {
    std::memcpy(host, bytes_.data() + offset_bytes, size_bytes);
  }

 private:
  std::vector<std::byte> bytes_;
};

class HostContext : public bb_context {
 public:
  void synchronize() override {}
  std::unique_ptr<bb_buffer> allocate(std::size_t size_bytes) override {
    return std::make_unique<HostBuffer>(size_bytes);
  }
  std::unique_ptr<bb_buffer> mirror(const void* /*host*/, std::size_t /*size_bytes*/) override {
    return nullptr;
  }
};

struct SerialContext final : HostContext {
  SerialContext(const bb_options& /*options*/, bb_device& device) { device.threads = 1; }
};

}  // namespace braggbench::ports
