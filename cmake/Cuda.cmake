# nvcc and its runtime, for the CUDA port and for the HIP port on NVIDIA's cards.

# Machine code for A100 and H100, and PTX that the driver compiles for anything newer than an A100.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 80 90-real)
endif()
if(CMAKE_CROSSCOMPILING AND NOT DEFINED CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
endif()
enable_language(CUDA)
# Each architecture is a compilation of its own, and this one runs on the others too.
if(BRAGGBENCH_ONE_CUDA_ARCHITECTURE AND CMAKE_CUDA_ARCHITECTURES STREQUAL "80;90-real")
  set(CMAKE_CUDA_ARCHITECTURES 80)
endif()
find_package(CUDAToolkit 11.7 REQUIRED)

# No fp32 value here comes near the denormals, so -ftz only saves the tests for them.
set(BRAGGBENCH_NVCC_OPTIONS -ftz=true -Xfatbin=-compress-all)
