#include "ports/common/fft.hpp"

#include "ports/common/host_fft.hpp"
#include "ports/openmp/context.hpp"
#include "ports/openmp/variants.hpp"

namespace braggbench::ports::openmp {
namespace {

void run(Context& context, FftInputs<HostFft>& inputs, std::complex<double>* transform) {
  const HostFft& fft = inputs.plan();
  const TakeMeans take_means = inputs.take_means();
  const std::uint64_t slab = inputs.voxel_count() / fft.size[0];
#pragma omp parallel num_threads(context.threads())
  {
#pragma omp for schedule(dynamic)
    for (std::uint32_t j0 = 0; j0 < fft.size[0]; ++j0) {
      for (std::uint64_t voxel = j0 * slab; voxel < (j0 + 1) * slab; ++voxel) take_means(voxel);
      fft.along_k_and_l(j0, take_means.means, transform);
    }
#pragma omp for schedule(static)
    for (std::uint32_t m1 = 0; m1 < fft.size[1]; ++m1) fft.along_h(m1, transform);
  }
}

}  // namespace

std::vector<bb_variant> fft_variants() { return {make_variant<run>("tuned", BB_FP64)}; }

}  // namespace braggbench::ports::openmp
