#include "ports/openmp/slab_transformer.hpp"

#include <algorithm>
#include <complex>
#include <memory>
#include <vector>

#include "ports/common/cpu/host_fft.hpp"
#include "ports/common/cpu/intrinsics.hpp"
#include "ports/common/cpu/simd_lanes.hpp"
#include "ports/openmp/tasks.hpp"

namespace braggbench::ports::openmp {
namespace {

using LineLanes = SimdLanes<8>;
using ComplexPoint = std::complex<double>;

// Each row has room at its end for the lanes that overshoot a blob.
struct Density {
  explicit Density(Steps box)
      : row_pitch(box[2] + LineLanes::kCount),
        plane_pitch(row_pitch * box[1]),
        values(new double[plane_pitch * box[0]]) {}

  [[nodiscard]] double* row(int plane, int number) const {
    return values.get() + plane * plane_pitch + number * row_pitch;
  }

  std::ptrdiff_t row_pitch;
  std::ptrdiff_t plane_pitch;
  std::unique_ptr<double[]> values;
};

template <int kGaussians>
void draw_slab(const Blobs<kGaussians>& blobs, int reach, StepRange slab, const Density& density) {
  std::fill(density.row(slab.first, 0), density.row(slab.last + 1, 0), 0);
  SoloTeam<Cpu> team{};
  Blob<kGaussians> blob{};
  const std::ptrdiff_t row_pitch = density.row_pitch;
  for (std::uint32_t number = 0; number < blobs.count(); ++number) {
    const double centre = blobs.centre_of(number).x;
    if (centre + reach < slab.first || centre - reach > slab.last || blobs.is_empty(number))
      continue;
    blobs.prepare(team, number, 1, blob);
    const int last_plane = std::min(blob.ranges[0].last, slab.last);
    for (int plane = std::max(blob.ranges[0].first, slab.first); plane <= last_plane; ++plane) {
      const StepRange columns = blob.columns_of(plane);
      for (int column = columns.first; column <= columns.last; column += LineLanes::kCount) {
        double* const start = density.row(plane, 0) + column;
        blob.template draw_lines<LineLanes>(plane, column, [&](int row, const auto& value) {
          double* const points = start + row * row_pitch;
          LineLanes::each([&](int lane) { points[lane] += value(lane); });
        });
      }
    }
  }
}

// The transform of the density, an axis at a time. Planes and rows are numbered as in the box, up
// to the size of the transform, since later ones wrap round onto them.
class PrunedTransform {
 public:
  PrunedTransform(const Folding& folding, const CroppedSpectrum& spectrum)
      : folding_(folding),
        spectrum_(spectrum),
        rows_(std::min(folding.box[1], folding.size[1])),
        columns_(spectrum.crop.count[2]),
        planes_(std::min(folding.box[0], folding.size[0])) {}

  [[nodiscard]] std::uint32_t plane_count() const { return planes_.size(); }

  // For each plane.
  void within_plane(int plane, const Density& density) {
    const Steps size = folding_.size;
    const std::vector<double> folded = fold(plane, density);
    const std::size_t half = size[2] / 2 + 1;
    std::vector<ComplexPoint> halves(rows_ * half);
    transform_rows(rows_, size[2], folded.data(), halves.data());

    std::vector<ComplexPoint> points(size[1] * columns_);
    for (std::size_t row = 0; row < rows_; ++row) {
      ComplexPoint* to = &points[place_of(1, static_cast<int>(row)) * columns_];
      int m = wrapped(spectrum_.crop.first[2], size[2]);
      for (std::size_t column = 0; column < columns_; ++column, m = m + 1 < size[2] ? m + 1 : 0) {
        to[column] =
            2 * m <= size[2] ? halves[row * half + m] : std::conj(halves[row * half + size[2] - m]);
      }
    }
    transform_columns(size[1], columns_, columns_, points.data());
    planes_[plane].reserve(spectrum_.crop.count[1] * columns_);
    for (int row = 0; row < spectrum_.crop.count[1]; ++row) {
      const ComplexPoint* from = &points[cropped_place_of(1, row) * columns_];
      planes_[plane].insert(planes_[plane].end(), from, from + columns_);
    }
  }

  // For each row of the crop, once all planes are done.
  void across_planes(int row) const {
    std::vector<ComplexPoint> points(folding_.size[0] * columns_);
    for (int plane = 0; plane < static_cast<int>(plane_count()); ++plane)
      std::copy_n(&planes_[plane][row * columns_], columns_,
                  &points[place_of(0, plane) * columns_]);
    transform_columns(folding_.size[0], columns_, columns_, points.data());
    const Steps first = spectrum_.crop.first;
    for (int plane = 0; plane < spectrum_.crop.count[0]; ++plane) {
      const ComplexPoint* from = &points[cropped_place_of(0, plane) * columns_];
      std::transform(from, from + columns_,
                     spectrum_.at(first[0] + plane, first[1] + row, first[2]), [](ComplexPoint z) {
                       return SpectrumPoint{{z.real(), z.imag()}};
                     });
    }
  }

 private:
  // In the transform, of a step of the box and of one of the crop.
  [[nodiscard]] int place_of(int axis, int step) const {
    return wrapped(step + folding_.shift[axis], folding_.size[axis]);
  }
  [[nodiscard]] int cropped_place_of(int axis, int step) const {
    return wrapped(step + spectrum_.crop.first[axis], folding_.size[axis]);
  }

  [[nodiscard]] std::vector<double> fold(int plane, const Density& density) const {
    const auto& [box, shift, size, tapers] = folding_;
    std::vector<double> folded(rows_ * size[2]);
    for (int i = plane; i < box[0]; i += size[0]) {
      for (int j = 0; j < box[1]; ++j) {
        const double taper = tapers[0][i] * tapers[1][j];
        const double* from = density.row(i, j);
        double* to = &folded[static_cast<std::size_t>(j % size[1]) * size[2]];
        for (int k = 0, place = place_of(2, 0); k < box[2]; place = 0) {
          for (const int end = std::min(size[2], place + box[2] - k); place < end; ++place, ++k)
            to[place] += taper * tapers[2][k] * from[k];
        }
      }
    }
    return folded;
  }

  const Folding& folding_;
  const CroppedSpectrum& spectrum_;
  std::size_t rows_;
  std::size_t columns_;                            // of the crop
  std::vector<std::vector<ComplexPoint>> planes_;  // transformed and cropped along two axes
};

}  // namespace

SlabTransformer::SlabTransformer(bb_context& context) : context_(static_cast<Context&>(context)) {
  require_host_fft();
}

template <int kGaussians>
void SlabTransformer::run(const GridPlan& plan, const Blobs<kGaussians>& blobs,
                          const Folding& folding, const CroppedSpectrum& spectrum) const {
  const int threads = context_.threads();
  const int planes = plan.box.count[0];
  const int slabs = std::clamp(4 * threads - 3, 1, planes / 4 + 1);
  const Density density(plan.box.count);
  for_each_task(threads, slabs, [&](std::uint32_t number) {
    const auto start_of = [&](std::int64_t slab) {
      return static_cast<int>(slab * planes / slabs);
    };
    context_.vectorised([&] {
      draw_slab(blobs, plan.reach[0], {start_of(number), start_of(number + 1) - 1}, density);
    });
  });

  PrunedTransform transform(folding, spectrum);
  for_each_task(threads, transform.plane_count(), [&](std::uint32_t plane) {
    transform.within_plane(static_cast<int>(plane), density);
  });
  for_each_task(threads, spectrum.crop.count[1],
                [&](std::uint32_t row) { transform.across_planes(static_cast<int>(row)); });
}

template void SlabTransformer::run(const GridPlan&, const Blobs<kRealGaussians>&, const Folding&,
                                   const CroppedSpectrum&) const;
template void SlabTransformer::run(const GridPlan&, const Blobs<kImaginaryGaussians>&,
                                   const Folding&, const CroppedSpectrum&) const;

}  // namespace braggbench::ports::openmp
