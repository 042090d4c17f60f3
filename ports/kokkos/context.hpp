// An instance of the execution space, its memory, and a note of what it has launched.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "ports/common/gpu/vendor_fft.hpp"
#include "ports/common/interface/device.hpp"
#include "ports/kokkos/memory_pool.hpp"
#include "ports/kokkos/runtime.hpp"

namespace braggbench::ports::kokkos {

#ifdef KOKKOS_ENABLE_CUDA
// Kokkos's own streams keep in step with CUDA's legacy stream, which slows their launches.
std::shared_ptr<CUstream_st> non_blocking_stream();
#endif

class Context final : public bb_context {
 public:
  Context(const bb_options& options, bb_device& device);

  [[nodiscard]] const Space& space() const { return space_; }
  // The host threads that read streamed frames.
  [[nodiscard]] std::uint32_t readers() const { return readers_; }
  gpu::RecentFftPlans& fft_plans() { return fft_plans_; }

  // The device is only asked about a function when someone wants to know.
  struct Launch {
    bb_function (*describe)(const Space& space, const Launch& launch);
    int block_threads;  // 0 if Kokkos chooses
    std::size_t dynamic_shared_bytes;
  };
  void note(const Launch& launch) {
    const auto is_same = [&](const Launch& other) { return other.describe == launch.describe; };
    if (std::none_of(launches_.begin(), launches_.end(), is_same)) launches_.push_back(launch);
  }

  void synchronize() override;
  std::unique_ptr<bb_buffer> allocate(std::size_t size_bytes) override;
  std::unique_ptr<bb_buffer> mirror(const void* host, std::size_t size_bytes) override;
#ifdef BB_KOKKOS_GPU
  std::unique_ptr<bb_reader> make_reader(std::size_t size_bytes) override;
  Mailbox& mailbox() override { return pinned_mailbox_(0); }
#endif
  std::vector<bb_function> launched_functions() override;

 private:
  std::shared_ptr<const Runtime> runtime_;  // first, since Kokkos must outlive the rest
#ifdef KOKKOS_ENABLE_CUDA
  std::shared_ptr<CUstream_st> stream_ = non_blocking_stream();
  Space space_{stream_.get()};
#else
  Space space_;
#endif
  MemoryPool pool_;
  std::uint32_t readers_;
  std::vector<Launch> launches_;
  gpu::RecentFftPlans fft_plans_;
#ifdef BB_KOKKOS_GPU
  Kokkos::View<Mailbox*, Kokkos::SharedHostPinnedSpace> pinned_mailbox_ =
      uninitialised<Mailbox, Kokkos::SharedHostPinnedSpace>("mailbox", 1);
#endif
};

}  // namespace braggbench::ports::kokkos
