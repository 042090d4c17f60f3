#include "ports/common/algorithms/fft/fft.hpp"

#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/fft_library.hpp"

namespace braggbench::ports::kokkos {
namespace {

void run(Context& context, FftInputs<FftPlan>& inputs, std::complex<double>* transform) {
  const Borrowed<double> means(inputs.take_means().means, inputs.voxel_count());
  launch_range(context, means.size(), 4096, inputs.take_means());
  transform_means(context, inputs.plan(), means, transform);
}

}  // namespace

std::vector<bb_variant> fft_variants() { return {make_variant<run>("tuned", BB_FP64)}; }

}  // namespace braggbench::ports::kokkos
