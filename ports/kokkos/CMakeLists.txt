cmake_minimum_required(VERSION 3.22)
project(braggbench-port-kokkos LANGUAGES CXX)
include(../../cmake/Port.cmake)
include(../../cmake/Kokkos.cmake)

if(NOT TARGET Kokkos::kokkos)
  set(reason "Kokkos was not found (set Kokkos_ROOT)")
  if(PROJECT_IS_TOP_LEVEL)
    message(FATAL_ERROR "${reason}")
  endif()
  message(STATUS "The Kokkos port is left out: ${reason}")
  return()
endif()

# The port takes the name of the default execution space, which is the first of these that is on.
foreach(space IN ITEMS CUDA HIP SYCL OPENMPTARGET OPENACC OPENMP THREADS HPX SERIAL)
  if(space IN_LIST Kokkos_DEVICES)
    string(TOLOWER "kokkos-${space}" name)
    break()
  endif()
endforeach()
if(NOT name MATCHES "^kokkos-(cuda|hip|openmp|serial)$")
  message(FATAL_ERROR "The Kokkos port is for CUDA, HIP, OpenMP or Serial, not ${Kokkos_DEVICES}")
elseif(name MATCHES "cuda|hip" AND Kokkos_VERSION VERSION_LESS 4)
  message(FATAL_ERROR "For a GPU the Kokkos port needs Kokkos 4, not ${Kokkos_VERSION}")
endif()

if(Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
  # The options of the CUDA port. Kokkos's nvcc_wrapper passes -ftz on only through the environment.
  set(compiler COMPILER "NVIDIA ${Kokkos_CXX_COMPILER_VERSION}" HIDDEN_OPTIONS -ftz=true)
  set(options -lineinfo)
elseif(name MATCHES "openmp|serial")
  set(options -fopenmp-simd ${BRAGGBENCH_SIMD_OPTIONS})
endif()

braggbench_kernels_here(kernels cpp)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
braggbench_add_port(${name} LANGUAGE CXX ${compiler} OPTIONS ${options}
  SOURCES ${sources} KERNELS ${kernels})
set(target braggbench-port-${name})
target_compile_definitions(${target} PRIVATE "BB_PORT_NAME=\"${name}\"")

if(Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
  kokkos_compilation(TARGET ${target})
  get_target_property(wrapper ${target} RULE_LAUNCH_COMPILE)
  set_target_properties(${target} PROPERTIES
    RULE_LAUNCH_COMPILE "env NVCC_APPEND_FLAGS=-ftz=true ${wrapper}"
    CXX_COMPILER_LAUNCHER "") # it would hide the compiler from Kokkos's own launcher
  # Ahead of a static Kokkos's shared runtime, this leaves the driver as all that a node must have.
  get_target_property(kind Kokkos::kokkoscore TYPE)
  if(kind STREQUAL STATIC_LIBRARY)
    target_link_libraries(${target} PRIVATE CUDA::cudart_static)
    target_link_options(${target} PRIVATE "LINKER:--as-needed")
    # The run path must not lead to the stub of the driver that was linked.
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF)
  endif()
endif()
target_link_libraries(${target} PRIVATE braggbench_port_gpu Kokkos::kokkos)
if(name MATCHES "openmp|serial")
  target_link_libraries(${target} PRIVATE braggbench_host_fft)
endif()
