// One device, one stream, and memory from the device's pool.
#pragma once

#include <cstdint>
#include <memory>

#include <cuda_runtime_api.h>

#include "ports/common/device.hpp"

namespace braggbench::ports::cuda {

// Throws with the runtime's message and `action`.
void check(cudaError_t error, const char* action);

// cudaSuccess if this library holds code for the current device.
cudaError_t probe_kernel_image();

class Context final : public bb_context {
 public:
  Context(const bb_options& options, bb_device& device);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() override;

  // For the calling thread; a process may hold contexts for several devices.
  void make_current() const;
  // Also makes the device current.
  [[nodiscard]] cudaStream_t stream() const;
  // The host threads that read streamed frames.
  [[nodiscard]] std::uint32_t readers() const { return readers_; }

  void synchronize() override;
  std::unique_ptr<bb_buffer> allocate(std::size_t size_bytes) override;
  std::unique_ptr<bb_buffer> mirror(const void* host, std::size_t size_bytes) override;

 private:
  int device_;
  std::uint32_t readers_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace braggbench::ports::cuda
