cmake_minimum_required(VERSION 3.22)
project(braggbench-port-openmp-target LANGUAGES CXX)
include(../../cmake/Port.cmake)

set(BRAGGBENCH_OPENMP_TARGET "" CACHE STRING
    "The devices to build for: cpu, or GPUs such as sm_90 or gfx90a;gfx942")
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "The port openmp-target needs Clang 19 or later as CMAKE_CXX_COMPILER")
endif()

# The host gets no version of a target region, so none can run there unnoticed.
set(options -fopenmp -fopenmp-offload-mandatory)
if(BRAGGBENCH_OPENMP_TARGET STREQUAL cpu)
  set(is_for_gpu false)
  list(APPEND options -fopenmp-targets=${CMAKE_SYSTEM_PROCESSOR}-pc-linux-gnu)
elseif(BRAGGBENCH_OPENMP_TARGET MATCHES "^((sm_|gfx)[0-9a-f]+;?)+$")
  set(is_for_gpu true)
  list(JOIN BRAGGBENCH_OPENMP_TARGET , architectures)
  # No thread reads another's variables, so these may stay in registers.
  list(APPEND options --offload-arch=${architectures} -foffload-lto -fopenmp-cuda-mode
       -fopenmp-assume-no-thread-state -fopenmp-assume-no-nested-parallelism)
  # As nvcc does for the CUDA port, fuse multiplications and additions across statements.
  list(APPEND options -ffp-contract=fast)
  if(CUDAToolkit_ROOT)
    list(APPEND folders "--cuda-path=${CUDAToolkit_ROOT}")
  endif()
  if(BRAGGBENCH_ROCM_DEVICE_LIBS)
    list(APPEND folders "--rocm-device-lib-path=${BRAGGBENCH_ROCM_DEVICE_LIBS}")
  endif()
else()
  message(FATAL_ERROR "BRAGGBENCH_OPENMP_TARGET must be cpu, or GPUs such as sm_90 or gfx90a")
endif()

braggbench_kernels_here(kernels cpp)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
braggbench_add_port(openmp-target LANGUAGE CXX NAMESPACE openmp_target OPTIONS ${options}
  SOURCES ${sources} KERNELS ${kernels})
set(target braggbench-port-openmp-target)
list(JOIN BRAGGBENCH_OPENMP_TARGET ", " names)
target_compile_definitions(${target} PRIVATE BB_FOR_GPU=${is_for_gpu} "BB_TARGETS=\"${names}\"")
# Apart from the options, since those go into every result file.
target_compile_options(${target} PRIVATE ${folders})
target_link_options(${target} PRIVATE ${options} ${folders})
target_link_libraries(${target} PRIVATE braggbench_port_gpu)

# Clang's runtime lies beside it, where the loader does not look.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libomptarget.so
                OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(runtime_folder "${runtime}" DIRECTORY)
set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${runtime_folder})
