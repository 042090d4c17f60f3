// The transform by a library, and the faults of calling one.
#include <algorithm>

#include "model/fft.h"
#include "model/grids.hpp"
#include "ports/common/cpu/host_fft.hpp"
#include "validate/faults/catalogue.hpp"

namespace braggbench::ports::faults {
namespace {

using Complex = std::complex<double>;

struct TransformPlan {
  using Problem = bb_fft;
  using Element = Complex;
  static constexpr const char* kKernel = "fft";

  explicit TransformPlan(const bb_fft& given)
      : voxels(static_cast<const bb_voxel*>(
            given.voxels.buffer != nullptr ? given.voxels.buffer->data() : given.voxels.host)),
        size(std::to_array(given.size)) {}

  [[nodiscard]] std::uint64_t output_count() const { return transform_count(size); }

  void run(Context& context, Complex* transform) const {
    std::vector<double> means(voxel_count(size));
    std::transform(voxels, voxels + means.size(), means.begin(), mean_of);
    const HostFft fft(context, size);
    for (std::uint32_t j0 = 0; j0 < size[0]; ++j0) fft.along_k_and_l(j0, means.data(), transform);
    for (std::uint32_t m1 = 0; m1 < size[1]; ++m1) fft.along_h(m1, transform);
    for (std::uint64_t point = 0; point < output_count(); ++point)
      transform[point] = finish(transform[point], static_cast<double>(means.size()));
  }

  const bb_voxel* voxels;
  GridSize size;
  double (*mean_of)(bb_voxel voxel) = [](bb_voxel voxel) { return mean_counts(voxel); };
  Complex (*finish)(Complex value, double count) = [](Complex value, double) { return value; };
};

constexpr Injection<TransformPlan> kTransformFaults[] = {
    {{"transform-backwards", "fft-odd", "The exponent has a plus sign"},
     [](TransformPlan& plan) {
       plan.finish = [](Complex value, double) { return std::conj(value); };
     }},
    {{"transform-normalised", "fft-odd", "It is divided by the number of voxels"},
     [](TransformPlan& plan) {
       plan.finish = [](Complex value, double count) { return value / count; };
     }},
    {{"transform-sizes-swapped", "fft-odd", "The library is given the sizes of h and k exchanged"},
     [](TransformPlan& plan) { std::swap(plan.size[0], plan.size[1]); }},
    {{"empty-voxels-divided", "fft-odd", "An empty voxel's mean is 0 / 0"},
     [](TransformPlan& plan) {
       plan.mean_of = [](bb_voxel voxel) { return voxel.counts / voxel.hits; };
     }},
    {{"integer-means", "fft-odd", "The counts are divided by the hits as integers"},
     [](TransformPlan& plan) {
       plan.mean_of = [](bb_voxel voxel) {
         return std::trunc(voxel.counts / std::max(voxel.hits, 1.0));
       };
     }},
};

}  // namespace

void fft_faults(Catalogue& catalogue) {
  // A transform has no lighter piece, so only a large one shows that `run` is too quick.
  catalogue.add<TransformPlan, kTransformFaults>({.small = "fft-odd",
                                                  .past_65536 = "fft-past-65536",
                                                  .past_a_million = "fft-million",
                                                  .timed = "fft-million"});
}

}  // namespace braggbench::ports::faults
