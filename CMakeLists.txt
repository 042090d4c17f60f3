cmake_minimum_required(VERSION 3.22)
project(braggbench VERSION 0.1.0 LANGUAGES C CXX)

option(BRAGGBENCH_CUDA "Build the CUDA port if nvcc is found" ON)
option(BRAGGBENCH_KOKKOS "Build the Kokkos port if Kokkos is found" ON)
option(BRAGGBENCH_HIP "Build the HIP port" OFF)
option(BRAGGBENCH_MPI "Let campaigns use MPI if it is found" ON)
option(BRAGGBENCH_TESTS "Build the tests" OFF)
option(BRAGGBENCH_FUZZ "Build the fuzzer in place of the tests; see the preset fuzz" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")

include(cmake/Port.cmake)
include(cmake/Dependencies.cmake)

# A library for each folder. It links only those before it.
add_subdirectory(reference)
add_subdirectory(ports)
add_subdirectory(datasets)
add_subdirectory(validate)
add_subdirectory(bench)
add_subdirectory(reports)
add_subdirectory(app)
include(cmake/Package.cmake)
include(cmake/Bundle.cmake)

if(BRAGGBENCH_FUZZ)
  add_subdirectory(tests/fuzz)
elseif(BRAGGBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
