// The transform on a GPU, by cuFFT or hipFFT. The library is opened on first use, so a port builds
// without its headers and loads without it.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <memory>

namespace braggbench::ports::gpu {

enum class FftLibrary { cufft, hipfft };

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

}  // namespace braggbench::ports::gpu
