// Kokkos has no FFT of its own, so a library for the execution space works on a View's memory.
#pragma once

#include "ports/common/cpu/host_fft.hpp"
#include "ports/common/gpu/vendor_fft.hpp"
#include "ports/kokkos/launch.hpp"

namespace braggbench::ports::kokkos {

#ifdef BB_KOKKOS_GPU

// Each returns the instance's stream, and selects its device for this thread.
#ifdef KOKKOS_ENABLE_CUDA
inline constexpr auto kFftLibrary = gpu::FftLibrary::cufft;
inline void* selected_stream(const Space& space) {
  if (cudaSetDevice(space.cuda_device()) != cudaSuccess)
    throw std::runtime_error("the device cannot be selected");
  return space.cuda_stream();
}
#else
inline constexpr auto kFftLibrary = gpu::FftLibrary::hipfft;
inline void* selected_stream(const Space& space) {
  if (hipSetDevice(space.hip_device()) != hipSuccess)
    throw std::runtime_error("the device cannot be selected");
  return space.hip_stream();
}
#endif

struct FftPlan : gpu::VendorFft {
  FftPlan(bb_context& context, const std::array<std::uint32_t, 3>& size)
      : VendorFft(kFftLibrary, size, selected_stream(static_cast<Context&>(context).space())) {}
};

inline void transform_means(Context& context, const FftPlan& plan, const Borrowed<double>& means,
                            std::complex<double>* transform) {
  selected_stream(context.space());
  plan.start(means.data(), transform);
}

// For grids whose size is only known in a run.
struct GridFft {
  explicit GridFft(bb_context& any) : context(static_cast<Context&>(any)) {
    gpu::require_library(kFftLibrary);
  }

  void transform(const std::array<std::uint32_t, 3>& size, double* from,
                 std::complex<double>* to) const {
    context.fft_plans()
        .plan_for(kFftLibrary, size, selected_stream(context.space()))
        .start(from, to);
  }

  Context& context;
};

#else

using FftPlan = HostFft;

struct TransformSlab {
  HostFft fft;
  Borrowed<double> means;
  std::complex<double>* transform;

  void operator()(std::uint64_t j0) const { fft.along_k_and_l(j0, means.data(), transform); }
};

struct TransformAcrossSlabs {
  HostFft fft;
  std::complex<double>* transform;

  void operator()(std::uint64_t m1) const { fft.along_h(m1, transform); }
};

inline void transform_means(Context& context, const FftPlan& plan, const Borrowed<double>& means,
                            std::complex<double>* transform) {
  run_tasks(context, plan.size[0], 1, TransformSlab{plan, means, transform});
  run_tasks(context, plan.size[1], 4, TransformAcrossSlabs{plan, transform});
}

struct GridFft {
  explicit GridFft(bb_context& any) : context(static_cast<Context&>(any)) { require_host_fft(); }

  void transform(const std::array<std::uint32_t, 3>& size, double* from,
                 std::complex<double>* to) const {
    transform_means(context, FftPlan(context, size),
                    Borrowed<double>(from, std::size_t{size[0]} * size[1] * size[2]), to);
  }

  Context& context;
};

#endif

}  // namespace braggbench::ports::kokkos
