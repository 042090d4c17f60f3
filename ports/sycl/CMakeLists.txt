cmake_minimum_required(VERSION 3.22)
project(braggbench-port-sycl LANGUAGES CXX)
include(../../cmake/Port.cmake)

set(BRAGGBENCH_SYCL "" CACHE STRING
    "The device to build for: cpu, gpu (compiled at first use), or an Intel GPU such as pvc")
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
  message(FATAL_ERROR "The port sycl needs Intel's icpx as CMAKE_CXX_COMPILER")
endif()

# By default icpx takes every index to fit 32 bits.
set(options -fsycl -fno-sycl-id-queries-fit-in-int -fsycl-device-code-split=per_kernel)
# The first size that the device has is the default.
set(sub_group_sizes 32,16)
set(is_for_gpu true)
if(BRAGGBENCH_SYCL STREQUAL cpu)
  set(is_for_gpu false)
  set(sub_group_sizes 16,32,64)
elseif(NOT BRAGGBENCH_SYCL MATCHES "^[a-z0-9_-]+$")
  message(FATAL_ERROR "BRAGGBENCH_SYCL must be cpu, gpu, or an Intel GPU such as pvc")
elseif(NOT BRAGGBENCH_SYCL STREQUAL gpu)
  list(APPEND options -fsycl-targets=spir64_gen)
  set(link_options "SHELL:-Xs '-device ${BRAGGBENCH_SYCL}'")
endif()

braggbench_kernels_here(kernels cpp)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
braggbench_add_port(sycl LANGUAGE CXX OPTIONS ${options} SOURCES ${sources} KERNELS ${kernels})
target_compile_definitions(braggbench-port-sycl PRIVATE
  BB_FOR_GPU=${is_for_gpu} BB_SUB_GROUP_SIZES=${sub_group_sizes})
target_link_options(braggbench-port-sycl PRIVATE ${options} ${link_options})
target_link_libraries(braggbench-port-sycl PRIVATE braggbench_port_gpu)
