#include "ports/common/algorithms/fft/fft.hpp"

#include "ports/common/cpu/host_fft.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/openmp/context.hpp"
#include "ports/openmp/tasks.hpp"

namespace braggbench::ports::openmp {
namespace {

void run(Context& context, FftInputs<HostFft>& inputs, std::complex<double>* transform) {
  const HostFft& fft = inputs.plan();
  const TakeMeans take_means = inputs.take_means();
  const std::uint64_t slab = inputs.voxel_count() / fft.size[0];
  for_each_task(context.threads(), fft.size[0], [&](std::uint32_t j0) {
    for (std::uint64_t voxel = j0 * slab; voxel < (j0 + 1) * slab; ++voxel) take_means(voxel);
    fft.along_k_and_l(j0, take_means.means, transform);
  });
  for_each_task(context.threads(), fft.size[1],
                [&](std::uint32_t m1) { fft.along_h(m1, transform); });
}

}  // namespace

std::vector<bb_variant> fft_variants() { return {make_variant<run>("tuned", BB_FP64)}; }

}  // namespace braggbench::ports::openmp
