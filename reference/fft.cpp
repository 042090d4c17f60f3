#include "reference/fft.hpp"

#include <complex>
#include <numbers>

#include "model/grids.hpp"

namespace braggbench::reference {
namespace {

// exp(-2 pi i j m / G), by m and j.
Eigen::MatrixXcd fourier_matrix(int size) {
  return Eigen::MatrixXcd::NullaryExpr(size, size, [size](Eigen::Index m, Eigen::Index j) {
    const double turns = std::remainder(static_cast<double>(j * m), size) / size;
    return std::polar(1.0, -2 * std::numbers::pi * turns);
  });
}

}  // namespace

DirectTransform::DirectTransform(const bb_fft& problem, const Rounding& rounding) {
  const Eigen::Array3i size = Eigen::Array<std::uint32_t, 3, 1>(problem.size).cast<int>();
  const int half = size[2] / 2 + 1;
  const Eigen::MatrixXcd along_h = fourier_matrix(size[0]);
  const Eigen::MatrixXcd along_k = fourier_matrix(size[1]);
  const Eigen::MatrixXcd along_l = fourier_matrix(size[2]).topRows(half);

  sections_.assign(half, Eigen::MatrixXcd(size[0], size[1]));
  const auto* voxel = static_cast<const bb_voxel*>(problem.voxels.host);
  double moduli = 0;
  for (int j0 = 0; j0 < size[0]; ++j0) {
    for (int j1 = 0; j1 < size[1]; ++j1) {
      Eigen::VectorXcd row = Eigen::VectorXcd::Zero(half);
      for (int j2 = 0; j2 < size[2]; ++j2) {
        const double value = mean_counts(*voxel++);
        if (value != 0) row += value * along_l.col(j2);
        moduli += std::abs(value);
      }
      for (int m2 = 0; m2 < half; ++m2) sections_[m2](j0, j1) = row[m2];
    }
  }
  // Fourier matrices are symmetric.
  for (Eigen::MatrixXcd& section : sections_) section = along_h * section * along_k;

  // A term passes log2(voxels) butterflies in a fast transform, or three running sums in this one.
  error_ = moduli *
           (8 * std::log2(size.prod()) * rounding.term_epsilon + rounding.sum_error(size.sum()));
}

Estimate DirectTransform::operator()(std::uint64_t element) const {
  const auto row = static_cast<Eigen::Index>(element / 2 / sections_.size());
  const Eigen::MatrixXcd& section = sections_[element / 2 % sections_.size()];
  const std::complex<double> value = section(row / section.cols(), row % section.cols());
  return Estimate::within(element % 2 == 0 ? value.real() : value.imag(), error_);
}

}  // namespace braggbench::reference
