cmake_minimum_required(VERSION 3.22)
project(braggbench VERSION 0.1.0 LANGUAGES C CXX)

option(BRAGGBENCH_CUDA "Build the CUDA port if nvcc is found" ON)
option(BRAGGBENCH_ONE_CUDA_ARCHITECTURE "Build only the first of the default two" OFF)
option(BRAGGBENCH_KOKKOS "Build the Kokkos port if Kokkos is found" ON)
option(BRAGGBENCH_HIP "Build the HIP port" OFF)
set(BRAGGBENCH_OPENMP_TARGET "" CACHE STRING "Build the port openmp-target for these devices")
set(BRAGGBENCH_SYCL "" CACHE STRING "Build the port sycl for this device")
option(BRAGGBENCH_MPI "Let campaigns use MPI if it is found" ON)
option(BRAGGBENCH_PYTHON_MODULE "Build the Python module, as pip does" OFF)
option(BRAGGBENCH_TESTS "Build the tests" OFF)
option(BRAGGBENCH_FUZZ "Build the fuzzer in place of the tests; see the preset fuzz" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")

include(cmake/Port.cmake)
include(cmake/Dependencies.cmake)

# braggbench_add_folder(<name> [EXCEPT <regular expression>] <arguments of target_link_libraries>)
# makes the library braggbench_<name> of all sources in and below the current folder.
function(braggbench_add_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCEPT" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCEPT}")
  endif()
  add_library(braggbench_${name} STATIC ${sources})
  target_link_libraries(braggbench_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# A folder includes only those before it, which ci/lint checks.
get_property(kernels GLOBAL PROPERTY BRAGGBENCH_KERNELS)
foreach(folder reference ports support formats experiment runtime api datasets validate kernels
               bench campaign reports service app python)
  add_subdirectory(${folder})
endforeach()
# Little time is spent in these, and optimising them fully takes long.
foreach(target braggbench_bench braggbench_reports braggbench_options braggbench)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
include(cmake/Package.cmake)
include(cmake/Bundle.cmake)

if(BRAGGBENCH_FUZZ)
  add_subdirectory(tests/fuzz)
elseif(BRAGGBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
