// Kokkos has no FFT of its own, so a library for the execution space works on a View's memory.
#include "ports/common/algorithms/fft/fft.hpp"

#include "ports/common/cpu/host_fft.hpp"
#include "ports/common/gpu/vendor_fft.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/launch.hpp"

namespace braggbench::ports::kokkos {
namespace {

using Complex = std::complex<double>;

#ifdef BB_KOKKOS_GPU

// Each returns the instance's stream, and selects its device for this thread.
#ifdef KOKKOS_ENABLE_CUDA
constexpr auto kLibrary = gpu::FftLibrary::cufft;
void* selected_stream(const Space& space) {
  if (cudaSetDevice(space.cuda_device()) != cudaSuccess)
    throw std::runtime_error("the device cannot be selected");
  return space.cuda_stream();
}
#else
constexpr auto kLibrary = gpu::FftLibrary::hipfft;
void* selected_stream(const Space& space) {
  if (hipSetDevice(space.hip_device()) != hipSuccess)
    throw std::runtime_error("the device cannot be selected");
  return space.hip_stream();
}
#endif

struct Plan : gpu::VendorFft {
  Plan(bb_context& context, const std::array<std::uint32_t, 3>& size)
      : VendorFft(kLibrary, size, selected_stream(static_cast<Context&>(context).space())) {}
};

void transform_means(Context& context, const Plan& plan, const Borrowed<double>& means,
                     Complex* transform) {
  selected_stream(context.space());
  plan.start(means.data(), transform);
}

#else

using Plan = HostFft;

struct TransformSlab {
  HostFft fft;
  Borrowed<double> means;
  Complex* transform;

  void operator()(std::uint64_t j0) const { fft.along_k_and_l(j0, means.data(), transform); }
};

struct TransformAcrossSlabs {
  HostFft fft;
  Complex* transform;

  void operator()(std::uint64_t m1) const { fft.along_h(m1, transform); }
};

void transform_means(Context& context, const Plan& plan, const Borrowed<double>& means,
                     Complex* transform) {
  run_tasks(context, plan.size[0], 1, TransformSlab{plan, means, transform});
  run_tasks(context, plan.size[1], 4, TransformAcrossSlabs{plan, transform});
}

#endif

void run(Context& context, FftInputs<Plan>& inputs, Complex* transform) {
  const Borrowed<double> means(inputs.take_means().means, inputs.voxel_count());
  launch_range(context, means.size(), 4096, inputs.take_means());
  transform_means(context, inputs.plan(), means, transform);
}

}  // namespace

std::vector<bb_variant> fft_variants() { return {make_variant<run>("tuned", BB_FP64)}; }

}  // namespace braggbench::ports::kokkos
