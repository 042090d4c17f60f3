// One SYCL device, a queue that keeps its order, and unified shared memory.
#pragma once

#include <cstdint>
#include <memory>

#include <sycl/sycl.hpp>

#include "ports/common/gpu/queued_context.hpp"

namespace braggbench::ports {
struct SyclIntrinsics;
}

namespace braggbench::ports::sycl {

class Queue;

class Context final : public gpu::QueuedContext {
 public:
  using Intrinsics = SyclIntrinsics;
  static constexpr bool kIsForGpu = BB_FOR_GPU;

  Context(const bb_options& options, bb_device& device);
  ~Context() override;

  [[nodiscard]] ::sycl::queue& queue() const;
  gpu::Queue& stream() override;
  std::unique_ptr<gpu::Queue> make_stream() override;
  std::shared_ptr<void> allocate_pinned(std::size_t size_bytes) override;

  // range_device.hpp says what these do, and launch.hpp defines them.
  template <class Step>
  void each(std::uint64_t count, const Step& step) const;
  template <class Step>
  void each_tuned(std::uint64_t count, const Step& step) const {
    each(count, step);
  }
  template <class Step>
  void each_wave(std::uint64_t count, const Step& step) const;

 private:
  std::shared_ptr<void> allocate_on_device(std::size_t size_bytes) override;

  ::sycl::device device_;
  std::size_t sub_group_size_;
  gpu::MemoryPool pool_;  // it outlasts the work in the queue
  std::unique_ptr<Queue> queue_;
};

}  // namespace braggbench::ports::sycl
