cmake_minimum_required(VERSION 3.22)
# Machine code for A100 and H100, and PTX that the driver compiles for anything newer than an A100.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 80 90-real)
endif()
project(braggbench-port-cuda LANGUAGES CXX CUDA)
include(../../cmake/Port.cmake)
find_package(CUDAToolkit 11.7 REQUIRED)

# No fp32 value here comes near the denormals, so -ftz only saves the tests for them.
braggbench_add_port(cuda LANGUAGE CUDA OPTIONS -lineinfo -ftz=true
  SOURCES background.cu context.cpp direct_sum.cu integration.cu noise.cu port.cpp probe.cu
          simulation.cu spot_finding.cu)
# The static runtime leaves the driver as the only thing that a node must have.
target_link_libraries(braggbench-port-cuda PRIVATE braggbench_port_gpu CUDA::cudart_static)
