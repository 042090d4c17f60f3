cmake_minimum_required(VERSION 3.22)
project(braggbench-port-hip LANGUAGES CXX)
include(../../cmake/Port.cmake)

set(BRAGGBENCH_HIP_HEADERS "" CACHE PATH
    "Build the HIP port for NVIDIA, with nvcc and the hip/hip_runtime.h in this folder")
set(host_sources context.cpp port.cpp)
braggbench_kernels_here(kernels hip)
if(BRAGGBENCH_HIP_HEADERS)
  include(ForNvidia.cmake)
else()
  include(ForAmd.cmake)
endif()
target_link_libraries(braggbench-port-hip PRIVATE braggbench_port_gpu)
