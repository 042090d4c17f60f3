#include "ports/openmp-target/context.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

#include <dlfcn.h>
#include <omp.h>

#include "ports/common/interface/function_table.hpp"
#include "ports/openmp-target/wave.hpp"

// LLVM's runtime has these, but its omp.h does not declare them.
extern "C" void* llvm_omp_target_alloc_host(std::size_t size_bytes, int device);
extern "C" void llvm_omp_target_free_host(void* memory, int device);

namespace braggbench::ports::openmp_target {
namespace {

class Copies final : public gpu::Queue {
 public:
  Copies(int device, std::uint32_t memory_kind) : device_(device), memory_kind_(memory_kind) {}

  void start_upload(void* device, const void* host, std::size_t size_bytes) override {
    copy(device, host, size_bytes, device_, omp_get_initial_device());
  }
  void start_download(void* host, const void* device, std::size_t size_bytes) override {
    copy(host, device, size_bytes, omp_get_initial_device(), device_);
  }
  void wait(const char* /*action*/) override {}
  void wait_for_device() noexcept override {}
  [[nodiscard]] std::uint32_t memory_kind() const override { return memory_kind_; }

 private:
  static void copy(void* to, const void* from, std::size_t size_bytes, int to_device,
                   int from_device) {
    if (size_bytes > 0 &&
        omp_target_memcpy(to, from, size_bytes, 0, 0, to_device, from_device) != 0)
      throw std::runtime_error("omp_target_memcpy failed");
  }

  int device_;
  std::uint32_t memory_kind_;
};

struct Whereabouts {
  bool is_host;
  std::uint32_t memory_kind;
  unsigned wave_threads;
  int threads;  // that can run at once
};

// With OMP_TARGET_OFFLOAD=disabled the region is skipped, and the first answer stands.
Whereabouts ask(int device) {
  Whereabouts found{true, BB_HOST_MEMORY, 1, 1};
#pragma omp target device(device) map(tofrom : found)
  found = {omp_is_initial_device() != 0, kMemoryKind, Wave::kSize, omp_get_num_procs()};
  return found;
}

Refusal no_usable_device() {
  std::string message = "OpenMP finds no usable device for " BB_TARGETS;
  if (const char* offload = std::getenv("OMP_TARGET_OFFLOAD"))
    message += std::string(", with OMP_TARGET_OFFLOAD=") + offload;
  return {BB_UNAVAILABLE, message};
}

// LLVM's runtime tells NVIDIA's driver to put a waiting thread to sleep. Every region waits, and
// waking takes longer than most steps, so this restores the driver's default.
void wait_without_sleeping(int device) {
  constexpr unsigned kDefaultFlags = 0;
  using SetFlags = int (*)(int device, unsigned flags);
  const auto set = reinterpret_cast<SetFlags>(dlsym(RTLD_DEFAULT, "cuDevicePrimaryCtxSetFlags_v2"));
  if (set != nullptr) set(device, kDefaultFlags);
}

}  // namespace

// OpenMP runs a target region on the host, without a word, when it finds no device that fits.
Context::Context(const bb_options& options, bb_device& device)
    : QueuedContext(options, device),
      device_(options.device),
      pool_([number = device_](std::size_t size_bytes) -> std::shared_ptr<void> {
        void* memory = omp_target_alloc(size_bytes, number);
        if (memory == nullptr) return nullptr;
        return {memory, [number](void* block) { omp_target_free(block, number); }};
      }) {
  const int count = omp_get_num_devices();
  if (count == 0) throw no_usable_device();
  if (device_ >= count) {
    throw Refusal(BB_UNAVAILABLE,
                  "cannot use device " + std::to_string(device_) + " of " + std::to_string(count));
  }
  const Whereabouts found = ask(device_);
  if (found.is_host || (kIsForGpu && found.memory_kind == BB_HOST_MEMORY)) throw no_usable_device();
  memory_kind_ = found.memory_kind;
  wave_threads_ = found.wave_threads;
  queue_ = make_stream();
  if (memory_kind_ == BB_CUDA_MEMORY) wait_without_sleeping(device_);

  std::string details = "OpenMP device " + std::to_string(device_) + " (" BB_TARGETS ")";
  if (kIsForGpu) {
    details +=
        ", driver " + gpu::driver_release(memory_kind_ == BB_CUDA_MEMORY ? "nvidia" : "amdgpu");
  } else {
    device.threads = found.threads;
  }
  set_text(device.details, details);
}

std::unique_ptr<gpu::Queue> Context::make_stream() {
  return std::make_unique<Copies>(device_, memory_kind_);
}

std::shared_ptr<void> Context::allocate_pinned(std::size_t size_bytes) {
  void* memory = llvm_omp_target_alloc_host(size_bytes, device_);
  if (memory == nullptr) throw std::runtime_error("out of memory while pinning memory");
  return {memory, [number = device_](void* block) { llvm_omp_target_free_host(block, number); }};
}

std::shared_ptr<void> Context::allocate_on_device(std::size_t size_bytes) {
  return pool_.take(size_bytes);
}

}  // namespace braggbench::ports::openmp_target
