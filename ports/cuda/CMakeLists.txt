cmake_minimum_required(VERSION 3.22)
project(braggbench-port-cuda LANGUAGES CXX)
include(../../cmake/Port.cmake)
include(../../cmake/Cuda.cmake)

braggbench_kernels_here(kernels cu)
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
braggbench_add_port(cuda LANGUAGE CUDA OPTIONS ${BRAGGBENCH_NVCC_OPTIONS}
  SOURCES ${sources} KERNELS ${kernels})
# The static runtime leaves the driver as the only thing that a node must have.
target_link_libraries(braggbench-port-cuda PRIVATE braggbench_port_gpu CUDA::cudart_static)
