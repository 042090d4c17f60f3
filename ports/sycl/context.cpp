#include "ports/sycl/context.hpp"

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::sycl {
namespace {

namespace info = ::sycl::info;

// A build for GPUs never takes a CPU in their place.
::sycl::device device_numbered(int number) {
  const std::vector<::sycl::device> devices = ::sycl::device::get_devices(
      Context::kIsForGpu ? info::device_type::gpu : info::device_type::cpu);
  if (devices.empty()) {
    throw Refusal(BB_UNAVAILABLE, std::string("SYCL finds no ") +
                                      (Context::kIsForGpu ? "GPU" : "CPU") +
                                      "; its runtime must be on LD_LIBRARY_PATH, and "
                                      "ONEAPI_DEVICE_SELECTOR must not exclude it");
  }
  if (static_cast<std::size_t>(number) >= devices.size()) {
    throw Refusal(BB_UNAVAILABLE, "cannot use device " + std::to_string(number) + " of " +
                                      std::to_string(devices.size()));
  }
  const ::sycl::device& device = devices[number];
  if (!device.has(::sycl::aspect::fp64) || !device.has(::sycl::aspect::atomic64)) {
    throw Refusal(BB_UNAVAILABLE, device.get_info<info::device::name>() +
                                      " lacks fp64 arithmetic or 64-bit atomic operations");
  }
  return device;
}

// BRAGGBENCH_SUB_GROUP chooses among the sizes that both the build and the device have.
std::size_t chosen_sub_group_size(const ::sycl::device& device) {
  const char* wanted = std::getenv("BRAGGBENCH_SUB_GROUP");
  const bool is_free = wanted == nullptr || *wanted == '\0';
  const std::vector<std::size_t> offered = device.get_info<info::device::sub_group_sizes>();
  std::string usable;
  for (const std::size_t size : {BB_SUB_GROUP_SIZES}) {
    if (std::find(offered.begin(), offered.end(), size) == offered.end()) continue;
    if (is_free || std::to_string(size) == wanted) return size;
    usable += (usable.empty() ? "" : ", ") + std::to_string(size);
  }
  if (usable.empty())
    throw Refusal(BB_UNAVAILABLE, "it was built for none of the device's sub-groups");
  throw Refusal(BB_UNAVAILABLE,
                std::string("BRAGGBENCH_SUB_GROUP is '") + wanted + "', not one of " + usable);
}

::sycl::context context_of(const ::sycl::device& device) {
  return device.get_platform().khr_get_default_context();
}

// It is null if there is no room.
std::shared_ptr<void> take_memory(const ::sycl::device& device, std::size_t size_bytes,
                                  ::sycl::usm::alloc kind) {
  const ::sycl::context context = context_of(device);
  void* memory = ::sycl::malloc(size_bytes, device, context, kind);
  if (memory == nullptr) return nullptr;
  return {memory, [context](void* block) { ::sycl::free(block, context); }};
}

}  // namespace

class Queue final : public gpu::Queue {
 public:
  explicit Queue(const ::sycl::device& device)
      : queue_(
            context_of(device), device,
            [](const ::sycl::exception_list& errors) {
              for (const std::exception_ptr& error : errors) std::rethrow_exception(error);
            },
            ::sycl::property::queue::in_order()) {}
  ~Queue() override { wait_for_device(); }

  [[nodiscard]] ::sycl::queue& native() { return queue_; }

  // SYCL does not promise to stage memory that is not pinned.
  void start_upload(void* device, const void* host, std::size_t size_bytes) override {
    queue_.memcpy(device, host, size_bytes).wait_and_throw();
  }
  void start_download(void* host, const void* device, std::size_t size_bytes) override {
    queue_.memcpy(host, device, size_bytes);
  }
  void wait(const char* action) override {
    try {
      queue_.wait_and_throw();
    } catch (const ::sycl::exception& error) {
      throw std::runtime_error(std::string(error.what()) + " while " + action);
    }
  }
  void wait_for_device() noexcept override {
    detail::guarded(&ignored_, [&] { queue_.wait(); });
  }
  [[nodiscard]] std::uint32_t memory_kind() const override {
    return Context::kIsForGpu ? BB_ONEAPI_MEMORY : BB_HOST_MEMORY;
  }

 private:
  ::sycl::queue queue_;
  bb_text ignored_{};
};

Context::Context(const bb_options& options, bb_device& device)
    : QueuedContext(options, device),
      device_(device_numbered(options.device)),
      sub_group_size_(chosen_sub_group_size(device_)),
      pool_([this](std::size_t size_bytes) {
        queue().wait();  // the pool may be about to free blocks that the queue still uses
        return take_memory(device_, size_bytes,
                           kIsForGpu ? ::sycl::usm::alloc::device : ::sycl::usm::alloc::shared);
      }),
      queue_(std::make_unique<Queue>(device_)) {
  if (kIsForGpu) {
    set_text(device.name, device_.get_info<info::device::name>());
  } else {
    device.threads = static_cast<std::int32_t>(device_.get_info<info::device::max_compute_units>());
  }
  set_text(device.details, device_.get_platform().get_info<info::platform::name>() + ", driver " +
                               device_.get_info<info::device::driver_version>() +
                               ", sub-groups of " + std::to_string(sub_group_size_));
}

Context::~Context() = default;

::sycl::queue& Context::queue() const { return queue_->native(); }

gpu::Queue& Context::stream() { return *queue_; }

std::unique_ptr<gpu::Queue> Context::make_stream() { return std::make_unique<Queue>(device_); }

std::shared_ptr<void> Context::allocate_pinned(std::size_t size_bytes) {
  std::shared_ptr<void> memory = take_memory(device_, size_bytes, ::sycl::usm::alloc::host);
  if (!memory) throw std::runtime_error("out of memory while pinning memory");
  return memory;
}

std::shared_ptr<void> Context::allocate_on_device(std::size_t size_bytes) {
  return pool_.take(size_bytes);
}

}  // namespace braggbench::ports::sycl
