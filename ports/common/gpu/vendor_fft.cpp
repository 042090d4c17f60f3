#include "ports/common/gpu/vendor_fft.hpp"

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include <dlfcn.h>

#include "ports/common/interface/device.hpp"

namespace braggbench::ports::gpu {
namespace {

// The two libraries differ in the prefix of their functions, and in the type of a plan.
template <class Handle>
class FftFunctions {
 public:
  // It stays open: a GPU library cannot be counted on to unload cleanly.
  FftFunctions(std::string prefix, std::initializer_list<const char*> file_names)
      : prefix_(std::move(prefix)) {
    std::string reasons;
    for (const char* name : file_names) {
      library_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
      if (library_ != nullptr) return;
      reasons.append(reasons.empty() ? "" : "; ").append(dlerror());
    }
    throw Refusal(BB_UNSUPPORTED, "it needs lib" + prefix_ +
                                      " on the loader's path, such as LD_LIBRARY_PATH (" + reasons +
                                      ")");
  }

  [[nodiscard]] auto plan(const std::array<std::uint32_t, 3>& size, void* stream) const {
    constexpr int kDoubleToComplex = 0x6a;  // CUFFT_D2Z and HIPFFT_D2Z
    const auto destroy = find<Handle>("Destroy");
    Handle made{};
    call("Plan3d", &made, static_cast<int>(size[0]), static_cast<int>(size[1]),
         static_cast<int>(size[2]), kDoubleToComplex);
    const std::shared_ptr<void> owner(nullptr, [destroy, made](void*) { destroy(made); });
    call("SetStream", made, stream);
    return [this, owner, made](double* means, std::complex<double>* transform) {
      call("ExecD2Z", made, means, transform);
    };
  }

 private:
  template <class... Arguments>
  auto find(const char* name) const {
    void* function = dlsym(library_, (prefix_ + name).c_str());
    if (function == nullptr) throw std::runtime_error("there is no function " + prefix_ + name);
    return reinterpret_cast<int (*)(Arguments...)>(function);
  }

  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    constexpr int kAllocationFailed = 2;
    const int result = find<Arguments...>(name)(arguments...);
    if (result == 0) return;
    throw std::runtime_error(prefix_ + name + " gave error " + std::to_string(result) +
                             (result == kAllocationFailed ? ": out of memory" : ""));
  }

  std::string prefix_;
  void* library_ = nullptr;
};

// Those of CUDA 13, 12 and 11. Each brings its own runtime, so any serves any build of a port.
const FftFunctions<int>& cufft() {
  static const FftFunctions<int> opened("cufft",
                                        {"libcufft.so.12", "libcufft.so.11", "libcufft.so.10"});
  return opened;
}

const FftFunctions<void*>& hipfft() {
  static const FftFunctions<void*> opened("hipfft", {"libhipfft.so.0", "libhipfft.so"});
  return opened;
}

}  // namespace

void require_library(FftLibrary library) {
  if (library == FftLibrary::cufft) {
    cufft();
  } else {
    hipfft();
  }
}

VendorFft::VendorFft(FftLibrary library, const std::array<std::uint32_t, 3>& size, void* stream) {
  if (library == FftLibrary::cufft) {
    start_ = cufft().plan(size, stream);
  } else {
    start_ = hipfft().plan(size, stream);
  }
}

const VendorFft& RecentFftPlans::plan_for(FftLibrary library,
                                          const std::array<std::uint32_t, 3>& size, void* stream) {
  const auto found = std::find_if(plans_.begin(), plans_.end(),
                                  [&](const auto& plan) { return plan.first == size; });
  if (found != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, found);
    return found->second;
  }
  // Each plan holds about as much memory as its grid.
  constexpr std::size_t kMostPlans = 8;
  constexpr double kMostPoints = 1U << 28U;
  const auto points_of = [](const auto& extent) { return 1.0 * extent[0] * extent[1] * extent[2]; };
  double points = points_of(size);
  std::size_t kept = 0;
  plans_.remove_if([&](const auto& plan) {
    points += points_of(plan.first);
    return ++kept >= kMostPlans || points > kMostPoints;
  });
  return plans_.emplace_front(size, VendorFft(library, size, stream)).second;
}

}  // namespace braggbench::ports::gpu
