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
__device__ void __syncthreads();
__device__ void __syncwarp();
__device__ unsigned __ballot_sync(unsigned lanes, int holds);
__device__ int __clzll(long long bits);
__device__ int __ffsll(long long bits);
__device__ int __popcll(unsigned long long bits);
__device__ float exp2f(float x);

template <class T>
__device__ T __shfl_xor_sync(unsigned lanes, T value, int mask);
template <class T>
__device__ T atomicAdd(T* address, T value);
template <class T>
__device__ T atomicCAS(T* address, T expected, T value);
template <class T>
__device__ T atomicExch(T* address, T value);
template <class T>
__device__ T atomicMax(T* address, T value);
template <class T>
__device__ T atomicOr(T* address, T value);
