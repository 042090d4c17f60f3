// One of OpenMP's devices, and its memory. Every copy and every target region waits for its end.
#pragma once

#include <cstdint>
#include <memory>

#include "ports/common/gpu/queued_context.hpp"

namespace braggbench::ports::openmp_target {

struct Intrinsics;

class Context final : public gpu::QueuedContext {
 public:
  using Intrinsics = openmp_target::Intrinsics;
  static constexpr bool kIsForGpu = BB_FOR_GPU;

  Context(const bb_options& options, bb_device& device);

  [[nodiscard]] int device() const { return device_; }
  gpu::Queue& stream() override { return *queue_; }
  std::unique_ptr<gpu::Queue> make_stream() override;
  std::shared_ptr<void> allocate_pinned(std::size_t size_bytes) override;

  // range_device.hpp says what these do, and launch.hpp defines them.
  template <class Step>
  void each(std::uint64_t count, const Step& step) const;
  template <class Step>
  void each_tuned(std::uint64_t count, const Step& step) const;
  template <class Step>
  void each_wave(std::uint64_t count, const Step& step) const;

 private:
  std::shared_ptr<void> allocate_on_device(std::size_t size_bytes) override;

  int device_;
  std::uint32_t memory_kind_ = BB_HOST_MEMORY;
  unsigned wave_threads_ = 1;
  gpu::MemoryPool pool_;
  std::unique_ptr<gpu::Queue> queue_;
};

}  // namespace braggbench::ports::openmp_target
