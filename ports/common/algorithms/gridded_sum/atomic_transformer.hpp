// From blobs to their spectrum on a device with many threads: a team draws each blob with atomic
// additions, and a library transforms the whole grid. The density is summed in fixed point, so the
// result does not depend on the order of the teams.
#pragma once

#include <complex>
#include <cstdint>

#include "ports/common/algorithms/gridded_sum/blobs.hpp"
#include "ports/common/algorithms/gridded_sum/spectrum.hpp"
#include "ports/common/interface/device.hpp"

namespace braggbench::ports {

// A team for each blob. Its members take one line each.
template <int kGaussians>
struct DrawBlobs : Blobs<kGaussians> {
  double units_per_electron;
  std::uint64_t* density;

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t number) const {
    if (this->is_empty(number)) return;
    auto& blob = *reinterpret_cast<Blob<kGaussians>*>(team.scratch());
    this->prepare(team, number, units_per_electron, blob);
    const Steps size = this->box.count;
    const int columns = blob.ranges[2].count();
    team.each(blob.ranges[0].count() * columns, [&](int line) {
      const int plane = blob.ranges[0].first + line / columns;
      const int column = blob.ranges[2].first + line % columns;
      std::uint64_t* const start = density + (plane * size[1] * size[2] + column);
      blob.template draw_lines<UnrolledLanes<1>>(plane, column, [&](int row, const auto& value) {
        Team::atomic_add(start[std::int64_t{row} * size[2]], ::llrint(value(0)));
      });
    });
  }
};

// For each point of the transform's input.
struct FoldDensity : Folding {
  const std::uint64_t* density;
  double electrons_per_unit;
  double* folded;

  BB_STEP void operator()(std::uint64_t number) const {
    const auto point = static_cast<int>(number);
    const int row = point / size[2];
    double sum = 0;
    for (int i = wrapped(row / size[1] - shift[0], size[0]); i < box[0]; i += size[0]) {
      for (int j = wrapped(row % size[1] - shift[1], size[1]); j < box[1]; j += size[1]) {
        for (int k = wrapped(point % size[2] - shift[2], size[2]); k < box[2]; k += size[2]) {
          const auto units = static_cast<std::int64_t>(density[(i * box[1] + j) * box[2] + k]);
          sum += static_cast<double>(units) * tapers[0][i] * tapers[1][j] * tapers[2][k];
        }
      }
    }
    folded[point] = electrons_per_unit * sum;
  }
};

// For each point of the crop. The transform holds half of its last axis, and S(-m) = conj S(m).
struct CropTransform : CroppedSpectrum {
  Steps size;
  const SpectrumPoint* transform;

  BB_STEP void operator()(std::uint64_t number) const {
    const auto point = static_cast<int>(number);
    const int row = point / crop.count[2];
    const Steps m{{crop.first[0] + row / crop.count[1], crop.first[1] + row % crop.count[1],
                   crop.first[2] + point % crop.count[2]}};
    const int half = size[2] / 2 + 1;
    const int sign = wrapped(m[2], size[2]) < half ? 1 : -1;
    const auto held = [&](int axis) { return wrapped(sign * m[axis], size[axis]); };
    const SpectrumPoint value = transform[(held(0) * size[1] + held(1)) * half + held(2)];
    points[point] = {{value.re, sign * value.im}};
  }
};

// Fft is made from the context, declines if it has no library, and has transform(size, from, to).
template <class Device, class Fft, bool kOnGpu>
class AtomicTransformer {
 public:
  static constexpr bool kIsOnGpu = kOnGpu;

  explicit AtomicTransformer(bb_context& context) : context_(context) {}

  template <int kGaussians>
  void run(const GridPlan& plan, const Blobs<kGaussians>& blobs, const Folding& folding,
           const CroppedSpectrum& spectrum) {
    const Steps size = plan.size;
    const std::uint64_t box_points = plan.box.count.volume();
    // The transform takes the density's place.
    DeviceArrays arrays(context_);
    auto* const transform = arrays.allocate<SpectrumPoint>(
        larger(Steps{{size[0], size[1], size[2] / 2 + 1}}.volume(), box_points / 2 + 1));
    auto* const density = reinterpret_cast<std::uint64_t*>(transform);
    auto* const folded = arrays.allocate<double>(size.volume());
    const double unit = ::exp2(::ceil(::log2(plan.most_density)) - 62);

    each_short(device_, box_points, Fill<std::uint64_t>{density, 0});
    device_.each_team(blobs.count(), DrawBlobs<kGaussians>{blobs, 1 / unit, density});
    each_short(device_, size.volume(), FoldDensity{folding, density, unit, folded});
    const auto extent = [&](int axis) { return static_cast<std::uint32_t>(size[axis]); };
    fft_.transform({extent(0), extent(1), extent(2)}, folded,
                   reinterpret_cast<std::complex<double>*>(transform));
    device_.each(spectrum.crop.count.volume(), CropTransform{spectrum, size, transform});
  }

 private:
  bb_context& context_;
  Device device_{context_};
  Fft fft_{context_};
};

}  // namespace braggbench::ports
