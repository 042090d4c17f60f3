// The transform on a GPU: one thread a voxel takes the means, and the vendor's library does the
// rest.
#pragma once

#include <vector>

#include "ports/common/algorithms/fft/fft.hpp"
#include "ports/common/gpu/step_device.cuh"
#include "ports/common/gpu/vendor_fft.hpp"

namespace braggbench::ports::gpu {

// PortContext has native_stream(), which also selects its device.
template <class PortContext, FftLibrary kLibrary>
struct FftPlan : VendorFft {
  FftPlan(bb_context& context, const std::array<std::uint32_t, 3>& size)
      : VendorFft(kLibrary, size, static_cast<PortContext&>(context).native_stream()) {}
};

template <class Card, class Plan>
void run_fft(Context& context, FftInputs<Plan>& inputs, std::complex<double>* transform) {
  const std::uint64_t count = inputs.voxel_count();
  context.launch<by_threads<Card, TakeMeans>>(linear_grid<Card>(count), count, inputs.take_means());
  inputs.plan().start(inputs.take_means().means, transform);
}

template <class Card, class PortContext, FftLibrary kLibrary>
std::vector<bb_variant> fft_variants() {
  return {make_variant<run_fft<Card, FftPlan<PortContext, kLibrary>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::gpu
