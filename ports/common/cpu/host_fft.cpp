#include "ports/common/cpu/host_fft.hpp"

#if __has_include(<gemmi/third_party/pocketfft_hdronly.h>)
#define BB_HAS_POCKETFFT
#include <cstdlib>

// C11 wants the size to be a multiple of the alignment. The pocketfft of gemmi 0.5 does not round
// it up, and finds this function before the global one.
namespace pocketfft {
inline void* aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}
}  // namespace pocketfft

// The port has its own threads, and keeps nothing from one run to the next.
#define POCKETFFT_NO_MULTITHREADING
#define POCKETFFT_CACHE_SIZE 0
#include <gemmi/third_party/pocketfft_hdronly.h>
#endif

namespace braggbench::ports {

#ifdef BB_HAS_POCKETFFT

namespace {

// pocketfft's strides are in bytes.
template <class T>
pocketfft::stride_t rows_of(std::size_t elements_apart) {
  return {static_cast<std::ptrdiff_t>(elements_apart * sizeof(T)), sizeof(T)};
}

}  // namespace

void require_host_fft() {}

void transform_rows(std::size_t rows, std::size_t length, const double* from,
                    std::complex<double>* to) {
  pocketfft::r2c({rows, length}, rows_of<double>(length),
                 rows_of<std::complex<double>>(length / 2 + 1), 1, pocketfft::FORWARD, from, to,
                 1.0);
}

void transform_columns(std::size_t length, std::size_t columns, std::size_t pitch,
                       std::complex<double>* points) {
  const pocketfft::stride_t strides = rows_of<std::complex<double>>(pitch);
  pocketfft::c2c({length, columns}, strides, strides, {0}, pocketfft::FORWARD, points, points, 1.0);
}

#else

void require_host_fft() {
  throw Refusal(BB_UNSUPPORTED, "it was built without gemmi's headers, which hold its FFT");
}

void transform_rows(std::size_t, std::size_t, const double*, std::complex<double>*) {}
void transform_columns(std::size_t, std::size_t, std::size_t, std::complex<double>*) {}

#endif

HostFft::HostFft(bb_context& /*context*/, const std::array<std::uint32_t, 3>& grid_size)
    : size(grid_size) {
  require_host_fft();
}

void HostFft::along_k_and_l(std::size_t j0, const double* means,
                            std::complex<double>* transform) const {
  const std::size_t half = size[2] / 2 + 1;
  std::complex<double>* plane = transform + j0 * size[1] * half;
  transform_rows(size[1], size[2], means + j0 * size[1] * size[2], plane);
  transform_columns(size[1], half, half, plane);
}

void HostFft::along_h(std::size_t m1, std::complex<double>* transform) const {
  const std::size_t half = size[2] / 2 + 1;
  transform_columns(size[0], half, size[1] * half, transform + m1 * half);
}

}  // namespace braggbench::ports
