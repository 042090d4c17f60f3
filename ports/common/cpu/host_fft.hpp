// The transform on a CPU, by the pocketfft that comes with gemmi. It is cut into slabs, which a
// port shares among its threads: all of the first pass, and then all of the second.
#pragma once

#include <array>
#include <complex>
#include <cstdint>

#include "ports/common/interface/device.hpp"

namespace braggbench::ports {

// Declines if the port was built without gemmi's headers.
void require_host_fft();

// Forward transforms of arrays that are stored by rows. A real row gives length / 2 + 1 points.
void transform_rows(std::size_t rows, std::size_t length, const double* from,
                    std::complex<double>* to);
// In place. Rows are `pitch` points apart.
void transform_columns(std::size_t length, std::size_t columns, std::size_t pitch,
                       std::complex<double>* points);

struct HostFft {
  HostFft(bb_context& context, const std::array<std::uint32_t, 3>& grid_size);

  // For each j0 under size[0].
  void along_k_and_l(std::size_t j0, const double* means, std::complex<double>* transform) const;
  // For each m1 under size[1].
  void along_h(std::size_t m1, std::complex<double>* transform) const;

  std::array<std::uint32_t, 3> size;
};

}  // namespace braggbench::ports
