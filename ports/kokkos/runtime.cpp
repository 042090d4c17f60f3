#include "ports/kokkos/runtime.hpp"

#include <string>
#include <vector>

#include "ports/common/gpu/queued_context.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/spaces.hpp"

#if defined(KOKKOS_ENABLE_CUDA)
#define BB_VENDOR(name) cuda##name
#elif defined(KOKKOS_ENABLE_HIP)
#define BB_VENDOR(name) hip##name
#endif

namespace braggbench::ports::kokkos {
namespace {

#ifdef BB_VENDOR
__global__ void do_nothing() {}

// Its model. Kokkos aborts on a device that it cannot use, so the vendor's runtime is asked first.
std::string usable_gpu(int device) {
  const auto require = [](BB_VENDOR(Error_t) error, const std::string& problem) {
    if (error != BB_VENDOR(Success))
      throw Refusal(BB_UNAVAILABLE, problem + " (" + BB_VENDOR(GetErrorString)(error) + ")");
  };
  int count = 0;
  require(BB_VENDOR(GetDeviceCount)(&count), "no usable GPU");
  require(BB_VENDOR(SetDevice)(device),
          "cannot use device " + std::to_string(device) + " of " + std::to_string(count));
  BB_VENDOR(FuncAttributes) attributes{};
  require(BB_VENDOR(FuncGetAttributes)(&attributes, reinterpret_cast<const void*>(do_nothing)),
          "Kokkos was not built for this GPU");
#ifdef KOKKOS_ENABLE_CUDA
  cudaDeviceProp properties{};
#else
  hipDeviceProp_t properties{};
#endif
  require(BB_VENDOR(GetDeviceProperties)(&properties, device), "cannot read the GPU's properties");
  return properties.name;
}

std::string driver() {
  const bool is_nvidia = std::string(Space::name()) == "Cuda";
  return ", driver " + gpu::driver_release(is_nvidia ? "nvidia" : "amdgpu");
}
#elif defined(KOKKOS_ENABLE_SYCL)
std::string usable_gpu(int device) {
  const std::vector< ::sycl::device> devices = Kokkos::Impl::get_sycl_devices();
  if (static_cast<std::size_t>(device) >= devices.size()) {
    throw Refusal(BB_UNAVAILABLE, "cannot use SYCL device " + std::to_string(device) + " of " +
                                      std::to_string(devices.size()));
  }
  const std::string name = devices[device].get_info< ::sycl::info::device::name>();
  if (devices[device].is_gpu() != kProcessorIsGpu)
    throw Refusal(BB_UNAVAILABLE, "Kokkos was not built for " + name + ": see Kokkos_ARCH");
  return kProcessorIsGpu ? name : "";
}
std::string driver() { return ""; }
#else
std::string usable_gpu(int /*device*/) { return ""; }
std::string driver() { return ""; }
#endif

// A GPU's host threads only read frames, and are none of Kokkos's business.
bool sets_threads(const bb_options& options) {
  return !kOnGpu && options.threads > 0 && std::string(Space::name()) != "Serial";
}

void initialise(const bb_options& options) {
#if KOKKOS_VERSION >= 30700
  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true);
  if (kOnGpu) settings.set_device_id(options.device);
  if (sets_threads(options)) settings.set_num_threads(options.threads);
#else
  Kokkos::InitArguments settings;
  settings.disable_warnings = true;
  if (sets_threads(options)) settings.num_threads = options.threads;
#endif
  Kokkos::initialize(settings);
}

std::string version() {
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) +
         "." + std::to_string(KOKKOS_VERSION % 100);
}

}  // namespace

std::shared_ptr<const Runtime> Runtime::join(const bb_options& options, bb_device& device) {
  set_text(device.name, usable_gpu(options.device));
  set_text(device.details, "Kokkos " + version() + ", " + Space::name() + " space" + driver());
  static const auto runtime = std::make_shared<const Runtime>(options);
  const std::string already = "in this process Kokkos already runs ";
  if (kOnGpu && options.device != runtime->device_)
    throw Refusal(BB_UNAVAILABLE, already + "on device " + std::to_string(runtime->device_));
  if (const int threads = Space().concurrency();
      sets_threads(options) && options.threads != threads)
    throw Refusal(BB_UNAVAILABLE, already + "with " + std::to_string(threads) + " threads");
  return runtime;
}

Runtime::Runtime(const bb_options& options)
    : device_(options.device), is_ours_(!Kokkos::is_initialized()) {
  if (is_ours_) initialise(options);
}

Runtime::~Runtime() {
  if (is_ours_) Kokkos::finalize();
}

}  // namespace braggbench::ports::kokkos
