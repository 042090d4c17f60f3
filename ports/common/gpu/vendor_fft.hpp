// The transform on a GPU, by cuFFT or hipFFT. The library is opened on first use, so a port builds
// without its headers and loads without it.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <list>
#include <utility>

namespace braggbench::ports::gpu {

enum class FftLibrary { cufft, hipfft };

// Throws a Refusal if the library is missing.
void require_library(FftLibrary library);

// Its device must be the calling thread's current one, here and for `start`.
class VendorFft {
 public:
  // `stream` is a cudaStream_t or a hipStream_t. Throws a Refusal if the library is missing.
  VendorFft(FftLibrary library, const std::array<std::uint32_t, 3>& size, void* stream);

  // Both are on the device. hipFFT may overwrite the means.
  void start(double* means, std::complex<double>* transform) const { start_(means, transform); }

 private:
  std::function<void(double*, std::complex<double>*)> start_;  // it owns the library's plan
};

// The plans that a stream has used last. Making one takes far longer than a transform.
class RecentFftPlans {
 public:
  const VendorFft& plan_for(FftLibrary library, const std::array<std::uint32_t, 3>& size,
                            void* stream);

 private:
  std::list<std::pair<std::array<std::uint32_t, 3>, VendorFft>> plans_;  // the latest first
};

}  // namespace braggbench::ports::gpu
