// What nvcc declares by itself, for clang-tidy.
#pragma once

#include <cuda_runtime_api.h>
#include <stdlib.h>

#undef __device__
#undef __forceinline__
#undef __global__
#undef __grid_constant__
#undef __host__
#undef __launch_bounds__
#undef __shared__
#define __CUDACC__
#define __device__ __attribute__((device))
#define __forceinline__ inline
#define __global__ __attribute__((global))
#define __grid_constant__
#define __host__ __attribute__((host))
#define __launch_bounds__(...)
#define __shared__ __attribute__((shared))

extern const __device__ uint3 threadIdx, blockIdx, blockDim, gridDim;
extern "C" int cudaConfigureCall(dim3 blocks, dim3 threads, size_t shared = 0, void* stream = 0);
extern "C" int __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t shared = 0,
                                           void* stream = 0);
__device__ void __syncthreads();
__device__ double __shfl_down_sync(unsigned lanes, double value, unsigned distance);
__device__ double atomicAdd(double* address, double value);

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel);
