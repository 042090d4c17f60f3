// The spaces of this build: Kokkos's default execution space, and its memory.
#pragma once

#include <cstddef>
#include <string>

#include <Kokkos_Core.hpp>

// The space has memory of its own, and a GPU's threads.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define BB_KOKKOS_GPU
#endif

namespace braggbench::ports::kokkos {

using Space = Kokkos::DefaultExecutionSpace;

#ifdef BB_KOKKOS_GPU
inline constexpr bool kOnGpu = true;
#else
inline constexpr bool kOnGpu = false;
#endif

// A Kokkos for SYCL that was given no GPU's architecture runs on a CPU.
#if defined(KOKKOS_ENABLE_SYCL) && !defined(KOKKOS_ARCH_INTEL_GPU) && \
    !defined(KOKKOS_IMPL_ARCH_NVIDIA_GPU) && !defined(KOKKOS_ARCH_AMD_GPU)
inline constexpr bool kProcessorIsGpu = false;
#else
inline constexpr bool kProcessorIsGpu = kOnGpu;
#endif

// A view of memory that something else owns.
template <class T, class Memory = Space::memory_space>
using Borrowed = Kokkos::View<T*, Memory, Kokkos::MemoryUnmanaged>;

// Memory that is not cleared, which would cost a launch and a fence.
template <class T, class Memory = Space::memory_space>
Kokkos::View<T*, Memory> uninitialised(const char* label, std::size_t count) {
  return Kokkos::View<T*, Memory>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), count);
}

}  // namespace braggbench::ports::kokkos
