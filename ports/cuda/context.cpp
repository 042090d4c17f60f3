#include "ports/cuda/context.hpp"

#include <stdexcept>
#include <string>

#include <cuda_runtime_api.h>

#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::cuda {
namespace {

void check(cudaError_t error, const char* action) {
  if (error != cudaSuccess) {
    throw std::runtime_error(std::string(cudaGetErrorString(error)) + " while " + action);
  }
}

void require(cudaError_t error, const std::string& problem) {
  if (error != cudaSuccess) {
    throw Refusal(BB_UNAVAILABLE, problem + " (" + cudaGetErrorString(error) + ")");
  }
}

// For the calling thread; a process may hold contexts for several devices.
void make_current(int device) { check(cudaSetDevice(device), "selecting the device"); }

std::string describe(int device, const cudaDeviceProp& properties) {
  const auto version = [](cudaError_t (*query)(int*)) {
    int number = 0;
    check(query(&number), "asking for a version");
    return std::to_string(number / 1000) + "." + std::to_string(number % 1000 / 10);
  };
  const auto megahertz = [&](cudaDeviceAttr clock) {
    int kilohertz = 0;
    check(cudaDeviceGetAttribute(&kilohertz, clock, device), "asking for a clock rate");
    return std::to_string(kilohertz / 1000) + " MHz";
  };
  return "sm_" + std::to_string(10 * properties.major + properties.minor) + ", " +
         std::to_string(properties.multiProcessorCount) + " SMs at up to " +
         megahertz(cudaDevAttrClockRate) + ", memory at " + megahertz(cudaDevAttrMemoryClockRate) +
         ", driver " + gpu::driver_release("nvidia") + " for CUDA " +
         version(cudaDriverGetVersion) + ", runtime " + version(cudaRuntimeGetVersion);
}

std::shared_ptr<void> try_to_allocate(int device, std::size_t size_bytes) {
  make_current(device);
  void* memory = nullptr;
  const cudaError_t error = cudaMalloc(&memory, size_bytes);
  if (error == cudaErrorMemoryAllocation) return nullptr;
  check(error, "allocating memory");
  return {memory, cudaFree};
}

}  // namespace

class Stream final : public gpu::Stream {
 public:
  explicit Stream(int device) : device_(device) {
    make_current(device_);
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  }
  ~Stream() override {
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
  }

  [[nodiscard]] cudaStream_t selected() const {
    make_current(device_);
    return stream_;
  }

  void start_upload(void* device, const void* host, std::size_t size_bytes) override {
    check(cudaMemcpyAsync(device, host, size_bytes, cudaMemcpyHostToDevice, selected()),
          "copying to the device");
  }
  void start_download(void* host, const void* device, std::size_t size_bytes) override {
    check(cudaMemcpyAsync(host, device, size_bytes, cudaMemcpyDeviceToHost, selected()),
          "copying to the host");
  }
  void start_clearing(void* device, std::size_t size_bytes) override {
    check(cudaMemsetAsync(device, 0, size_bytes, selected()), "clearing memory");
  }
  void wait(const char* action) override { check(cudaStreamSynchronize(selected()), action); }
  void wait_for_device() noexcept override {
    if (cudaSetDevice(device_) == cudaSuccess) cudaDeviceSynchronize();
  }
  [[nodiscard]] std::uint32_t memory_kind() const override { return BB_CUDA_MEMORY; }

 private:
  void start_kernel(const gpu::Grid& grid, const void* kernel, void** arguments) override {
    check(cudaLaunchKernel(kernel, dim3(grid.blocks[0], grid.blocks[1], grid.blocks[2]),
                           dim3(grid.threads[0], grid.threads[1]), arguments, 0, selected()),
          "launching a kernel");
  }

  int device_;
  cudaStream_t stream_ = nullptr;
};

Context::Context(const bb_options& options, bb_device& device)
    : gpu::Context(options, device),
      device_(options.device),
      pool_([this](std::size_t size_bytes) { return try_to_allocate(device_, size_bytes); }) {
  int count = 0;
  require(cudaGetDeviceCount(&count), "no usable NVIDIA GPU");
  require(cudaSetDevice(device_),
          "cannot use device " + std::to_string(device_) + " of " + std::to_string(count));
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device_), "reading the device's properties");
  cudaFuncAttributes attributes{};
  require(cudaFuncGetAttributes(&attributes, any_kernel()),
          "not built for this GPU: add " +
              std::to_string(10 * properties.major + properties.minor) +
              " to CMAKE_CUDA_ARCHITECTURES");

  set_text(device.name, properties.name);
  set_text(device.details, describe(device_, properties));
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
  check(cudaMallocHost(&memory, size_bytes), "pinning memory");
  return {memory, cudaFreeHost};
}

std::shared_ptr<void> Context::allocate_on_device(std::size_t size_bytes) {
  return pool_.take(size_bytes);
}

Context::Resources Context::resources_of(const void* kernel, int block_threads) {
  make_current(device_);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "asking for a kernel's resources");
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block_threads, 0),
        "asking for a kernel's occupancy");
  return {attributes.numRegs, attributes.localSizeBytes, attributes.sharedSizeBytes, blocks};
}

}  // namespace braggbench::ports::cuda
