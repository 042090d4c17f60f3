cmake_minimum_required(VERSION 3.22)
project(braggbench-port-kokkos LANGUAGES CXX)
include(../../cmake/Port.cmake)
include(../../cmake/Kokkos.cmake)

# cmake/OptionalPorts.cmake passes on the rest of this line.
function(leave_out reason)
  message(STATUS "The Kokkos port is left out: ${reason}")
  message(FATAL_ERROR "${reason}")
endfunction()

if(NOT TARGET Kokkos::kokkos)
  leave_out("Kokkos was not found (set Kokkos_ROOT)")
endif()

# The port takes the name of the default execution space, which is the first of these that is on.
foreach(space IN ITEMS CUDA HIP SYCL OPENMPTARGET OPENACC OPENMP THREADS HPX SERIAL)
  if(space IN_LIST Kokkos_DEVICES)
    string(TOLOWER "kokkos-${space}" name)
    break()
  endif()
endforeach()
set(on_host "openmp|threads|serial")
if(NOT name MATCHES "^kokkos-(cuda|hip|sycl|${on_host})$")
  leave_out("it is for CUDA, HIP, SYCL, OpenMP, Threads or Serial, not ${Kokkos_DEVICES}")
elseif(NOT name MATCHES ${on_host} AND Kokkos_VERSION VERSION_LESS 4)
  leave_out("for a GPU it needs Kokkos 4, not ${Kokkos_VERSION}")
elseif(name MATCHES "hip|sycl" AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  leave_out("${name} must be built alone, with ${Kokkos_CXX_COMPILER} as CMAKE_CXX_COMPILER")
endif()

if(Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
  # The options of the CUDA port. Kokkos's nvcc_wrapper passes -ftz on only through the environment.
  set(compiler COMPILER "NVIDIA ${Kokkos_CXX_COMPILER_VERSION}" HIDDEN_OPTIONS -ftz=true)
elseif(name STREQUAL kokkos-hip)
  set(options -fgpu-flush-denormals-to-zero)
elseif(name STREQUAL kokkos-sycl)
  set(options -fsycl-device-code-split=per_kernel)
elseif(name MATCHES ${on_host})
  set(options -fopenmp-simd ${BRAGGBENCH_SIMD_OPTIONS})
endif()

braggbench_kernels_here(kernels cpp)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(name STREQUAL kokkos-sycl) # we know no FFT library for it
  list(REMOVE_ITEM kernels fft)
  list(FILTER sources EXCLUDE REGEX "/fft[.]cpp$")
endif()
braggbench_add_port(${name} LANGUAGE CXX NAMESPACE kokkos ${compiler} OPTIONS ${options}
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
if(name MATCHES ${on_host})
  target_link_libraries(${target} PRIVATE braggbench_host_fft)
elseif(name STREQUAL kokkos-sycl)
  target_link_options(${target} PRIVATE ${options})
endif()

# The least that shows whether this Kokkos can be compiled and linked into a shared library.
if(PROJECT_IS_TOP_LEVEL)
  add_library(trial MODULE EXCLUDE_FROM_ALL runtime.cpp)
  target_link_libraries(trial PRIVATE braggbench_settings Kokkos::kokkos)
  set_target_properties(trial PROPERTIES CXX_STANDARD 17 EXPORT_COMPILE_COMMANDS OFF)
  if(Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
    kokkos_compilation(TARGET trial)
    set_target_properties(trial PROPERTIES CXX_COMPILER_LAUNCHER "")
  endif()
endif()
