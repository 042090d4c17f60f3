cmake_minimum_required(VERSION 3.22)
project(braggbench-port-openmp LANGUAGES CXX)
include(../../cmake/Port.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX)

braggbench_kernels_here(kernels cpp)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
braggbench_add_port(openmp LANGUAGE CXX OPTIONS ${BRAGGBENCH_SIMD_OPTIONS}
  SOURCES ${sources} KERNELS ${kernels})
target_link_libraries(braggbench-port-openmp PRIVATE braggbench_host_fft OpenMP::OpenMP_CXX)
