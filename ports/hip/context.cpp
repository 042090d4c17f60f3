#include "ports/hip/context.hpp"

#include <stdexcept>
#include <string>

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::hip {
namespace {

#ifdef __HIP_PLATFORM_NVIDIA__
constexpr const char* kVendor = "NVIDIA";
constexpr const char* kDriverModule = "nvidia";
constexpr const char* kTargetsSetting = "CMAKE_CUDA_ARCHITECTURES";
constexpr std::uint32_t kMemoryKind = BB_CUDA_MEMORY;

std::string architecture(const hipDeviceProp_t& properties) {
  return "sm_" + std::to_string(10 * properties.major + properties.minor);
}
#else
constexpr const char* kVendor = "AMD";
constexpr const char* kDriverModule = "amdgpu";
constexpr const char* kTargetsSetting = "CMAKE_HIP_ARCHITECTURES";
constexpr std::uint32_t kMemoryKind = BB_ROCM_MEMORY;

std::string architecture(const hipDeviceProp_t& properties) { return properties.gcnArchName; }
#endif

void check(hipError_t error, const char* action) {
  if (error != hipSuccess) {
    throw std::runtime_error(std::string(hipGetErrorString(error)) + " while " + action);
  }
}

void require(hipError_t error, const std::string& problem) {
  if (error != hipSuccess) {
    throw Refusal(BB_UNAVAILABLE, problem + " (" + hipGetErrorString(error) + ")");
  }
}

// For the calling thread; a process may hold contexts for several devices.
void make_current(int device) { check(hipSetDevice(device), "selecting the device"); }

std::string describe(const hipDeviceProp_t& properties) {
  return architecture(properties) + ", " + std::to_string(properties.multiProcessorCount) +
         " compute units at up to " + std::to_string(properties.clockRate / 1000) +
         " MHz, wavefronts of " + std::to_string(properties.warpSize) + ", memory at " +
         std::to_string(properties.memoryClockRate / 1000) + " MHz, driver " +
         gpu::driver_release(kDriverModule) + ", HIP " + std::to_string(HIP_VERSION_MAJOR) + "." +
         std::to_string(HIP_VERSION_MINOR);
}

std::shared_ptr<void> try_to_allocate(int device, std::size_t size_bytes) {
  make_current(device);
  void* memory = nullptr;
  const hipError_t error = hipMalloc(&memory, size_bytes);
  if (error == hipErrorOutOfMemory) return nullptr;
  check(error, "allocating memory");
  return {memory, hipFree};
}

}  // namespace

class Stream final : public gpu::Stream {
 public:
  explicit Stream(int device) : device_(device) {
    make_current(device_);
    check(hipStreamCreateWithFlags(&stream_, hipStreamNonBlocking), "creating a stream");
  }
  ~Stream() override {
    static_cast<void>(hipStreamSynchronize(stream_));
    static_cast<void>(hipStreamDestroy(stream_));
  }

  [[nodiscard]] hipStream_t selected() const {
    make_current(device_);
    return stream_;
  }

  // HIP copies from memory that is not pinned before it returns.
  void start_upload(void* device, const void* host, std::size_t size_bytes) override {
    check(hipMemcpyAsync(device, host, size_bytes, hipMemcpyHostToDevice, selected()),
          "copying to the device");
  }
  void start_download(void* host, const void* device, std::size_t size_bytes) override {
    check(hipMemcpyAsync(host, device, size_bytes, hipMemcpyDeviceToHost, selected()),
          "copying to the host");
  }
  void start_clearing(void* device, std::size_t size_bytes) override {
    check(hipMemsetAsync(device, 0, size_bytes, selected()), "clearing memory");
  }
  void wait(const char* action) override { check(hipStreamSynchronize(selected()), action); }
  void wait_for_device() noexcept override {
    if (hipSetDevice(device_) == hipSuccess) static_cast<void>(hipDeviceSynchronize());
  }
  [[nodiscard]] std::uint32_t memory_kind() const override { return kMemoryKind; }

 private:
  void start_kernel(const gpu::Grid& grid, const void* kernel, void** arguments) override {
    check(hipLaunchKernel(kernel, dim3(grid.blocks[0], grid.blocks[1], grid.blocks[2]),
                          dim3(grid.threads[0], grid.threads[1]), arguments, 0, selected()),
          "launching a kernel");
  }

  int device_;
  hipStream_t stream_ = nullptr;
};

Context::Context(const bb_options& options, bb_device& device)
    : gpu::Context(options, device),
      device_(options.device),
      pool_([this](std::size_t size_bytes) { return try_to_allocate(device_, size_bytes); }) {
  int count = 0;
  require(hipGetDeviceCount(&count), std::string("no usable ") + kVendor + " GPU");
  require(hipSetDevice(device_),
          "cannot use device " + std::to_string(device_) + " of " + std::to_string(count));
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, device_), "reading the device's properties");
  hipFuncAttributes attributes{};
  require(hipFuncGetAttributes(&attributes, any_kernel()),
          "not built for " + architecture(properties) + ": see " + kTargetsSetting);

  set_text(device.name, properties.name);
  set_text(device.details, describe(properties));
  shape_ = {static_cast<unsigned>(properties.multiProcessorCount),
            static_cast<unsigned>(properties.maxThreadsPerMultiProcessor),
            static_cast<unsigned>(properties.warpSize)};
  stream_ = std::make_unique<Stream>(device_);
}

Context::~Context() = default;

gpu::Stream& Context::stream() { return *stream_; }

void* Context::native_stream() const { return stream_->selected(); }

std::unique_ptr<gpu::Queue> Context::make_stream() { return std::make_unique<Stream>(device_); }

std::shared_ptr<void> Context::allocate_pinned(std::size_t size_bytes) {
  make_current(device_);
  void* memory = nullptr;
  check(hipHostMalloc(&memory, size_bytes, hipHostMallocDefault), "pinning memory");
  return {memory, hipHostFree};
}

std::shared_ptr<void> Context::allocate_on_device(std::size_t size_bytes) {
  return pool_.take(size_bytes);
}

Context::Resources Context::resources_of(const void* kernel, int block_threads) {
  make_current(device_);
  hipFuncAttributes attributes{};
  check(hipFuncGetAttributes(&attributes, kernel), "asking for a kernel's resources");
  int blocks = 0;
  check(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block_threads, 0),
        "asking for a kernel's occupancy");
  return {attributes.numRegs, attributes.localSizeBytes, attributes.sharedSizeBytes, blocks};
}

}  // namespace braggbench::ports::hip
