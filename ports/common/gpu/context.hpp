// What the GPU kernels ask of a runtime. CUDA and HIP each implement a Stream and a Context.
#pragma once

#include <array>
#include <typeinfo>
#include <vector>

#include "ports/common/gpu/queued_context.hpp"
#include "ports/common/gpu/vendor_fft.hpp"

namespace braggbench::ports::gpu {

struct Grid {
  std::array<unsigned, 3> blocks;
  std::array<unsigned, 2> threads;
};

class Stream : public Queue {
 public:
  virtual void start_clearing(void* device, std::size_t size_bytes) = 0;

  template <class... Arguments>
  void start(const Grid& grid, void (*kernel)(Arguments...), const Arguments&... arguments) {
    void* addresses[] = {const_cast<Arguments*>(&arguments)...};
    start_kernel(grid, reinterpret_cast<const void*>(kernel), addresses);
  }

 private:
  virtual void start_kernel(const Grid& grid, const void* kernel, void** arguments) = 0;
};

struct DeviceShape {
  unsigned multiprocessors;
  unsigned multiprocessor_threads;
  // A build for several AMD cards has waves of both widths, so the host must ask.
  unsigned wave_threads;
};

class Context : public QueuedContext {
 public:
  Stream& stream() override = 0;
  [[nodiscard]] virtual DeviceShape shape() const = 0;
  RecentFftPlans& fft_plans() { return fft_plans_; }

  template <auto kKernel, class... Arguments>
  void launch(const Grid& grid, const Arguments&... arguments) {
    note({reinterpret_cast<const void*>(kKernel), &typeid(Named<kKernel>),
          grid.threads[0] * grid.threads[1]});
    stream().start(grid, kKernel, arguments...);
  }

  std::vector<bb_function> launched_functions() final;

 protected:
  struct Resources {
    int registers;
    std::size_t local_bytes;
    std::size_t shared_bytes;
    int resident_blocks;  // on one multiprocessor
  };

  Context(const bb_options& options, bb_device& device) : QueuedContext(options, device) {}

 private:
  // The name of this type holds the kernel's, which not every runtime can tell.
  template <auto kKernel>
  struct Named {};

  struct Launched {
    const void* kernel;
    const std::type_info* named;
    unsigned block_threads;
  };

  virtual Resources resources_of(const void* kernel, int block_threads) = 0;

  void note(const Launched& launch);

  std::vector<Launched> launched_;
  RecentFftPlans fft_plans_;
};

}  // namespace braggbench::ports::gpu
