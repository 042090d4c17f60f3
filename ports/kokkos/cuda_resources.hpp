// What a kernel takes of an NVIDIA GPU. Kokkos has no public way to the function that it launches,
// so this file reaches into Kokkos::Impl.
#pragma once

#include <stdexcept>

#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/context.hpp"
#include "ports/kokkos/labels.hpp"

namespace braggbench::ports::kokkos {

template <class Named, class Policy, class Functor>
bb_function describe_kernel(const Space& space, const Context::Launch& launch) {
  using Bounds = typename Policy::launch_bounds;
  using Driver = Kokkos::Impl::ParallelFor<Functor, Policy, Kokkos::Cuda>;
  const auto kernel = Kokkos::Impl::CudaParallelLaunch<Driver, Bounds>::get_kernel_func();
  const auto check = [](cudaError_t error) {
    if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
  };
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel));
  const cudaDeviceProp& device = space.cuda_device_prop();
  const int threads = launch.block_threads > 0 ? launch.block_threads
                                               : Kokkos::Impl::cuda_get_opt_block_size_no_shmem(
                                                     device, attributes, Bounds{});
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads,
                                                      launch.dynamic_shared_bytes));
  bb_function function{};
  set_text(function.name, label_of<Named>());
  function.registers = attributes.numRegs;
  function.local_bytes = attributes.localSizeBytes;
  function.shared_bytes = attributes.sharedSizeBytes + launch.dynamic_shared_bytes;
  function.block_threads = threads;
  function.occupancy = static_cast<double>(blocks * threads) / device.maxThreadsPerMultiProcessor;
  return function;
}

template <class Named, class Functor, class... Traits>
void note_launch(Context& context, const Kokkos::RangePolicy<Traits...>& /*policy*/) {
  context.note({describe_kernel<Named, Kokkos::RangePolicy<Traits...>, Functor>, 0, 0});
}

template <class Named, class Functor, class... Traits>
void note_launch(Context& context, const Kokkos::MDRangePolicy<Traits...>& policy) {
  context.note({describe_kernel<Named, Kokkos::MDRangePolicy<Traits...>, Functor>,
                static_cast<int>(policy.m_prod_tile_dims), 0});
}

// Beside its scratch, a team gets a double for each thread and two more, for reductions.
template <class Named, class Functor, class... Traits>
void note_launch(Context& context, const Kokkos::TeamPolicy<Traits...>& policy) {
  context.note(
      {describe_kernel<Named, Kokkos::TeamPolicy<Traits...>, Functor>,
       policy.team_size() * policy.impl_vector_length(),
       policy.scratch_size(0, policy.team_size()) + sizeof(double) * (policy.team_size() + 2)});
}

}  // namespace braggbench::ports::kokkos
