// One device, one stream, and memory from a pool of our own.
#pragma once

#include <memory>
#include <optional>

#include "ports/common/gpu/context.hpp"
#include "ports/common/gpu/memory_pool.hpp"

namespace braggbench::ports::cuda {

class Stream;

class Context final : public gpu::Context {
 public:
  Context(const bb_options& options, bb_device& device);
  ~Context() override;

  gpu::Stream& stream() override;
  std::unique_ptr<gpu::Queue> make_stream() override;
  std::shared_ptr<void> allocate_pinned(std::size_t size_bytes) override;
  [[nodiscard]] gpu::DeviceShape shape() const override { return shape_; }
  std::optional<bb_operations> measure_ceilings() override;
  // The cudaStream_t of stream(), for a library. The device becomes this thread's current one.
  [[nodiscard]] void* native_stream() const;

 private:
  // To ask whether this library holds code for the device.
  static const void* any_kernel();

  std::shared_ptr<void> allocate_on_device(std::size_t size_bytes) override;
  Resources resources_of(const void* kernel, int block_threads) override;

  int device_;
  gpu::DeviceShape shape_{};
  gpu::MemoryPool pool_;  // it outlasts the work in the stream
  std::unique_ptr<Stream> stream_;
};

}  // namespace braggbench::ports::cuda
