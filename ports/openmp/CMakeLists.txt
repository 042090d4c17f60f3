cmake_minimum_required(VERSION 3.22)
project(braggbench-port-openmp LANGUAGES CXX)
include(../../cmake/Port.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# These let loops with square roots and selections vectorise. Unlike -ffast-math they keep the
# order of operations, on which the rounding tricks in ports/common rely.
set(options -fno-math-errno -fno-trapping-math -ffp-contract=fast)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND options -mprefer-vector-width=512)
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  list(APPEND options -Wno-pass-failed)  # some loops cannot vectorise for the generic processor
endif()

braggbench_add_port(openmp LANGUAGE CXX OPTIONS ${options}
  SOURCES background.cpp ceilings.cpp context.cpp direct_sum.cpp integration.cpp noise.cpp port.cpp
          simulation.cpp spot_finding.cpp threshold.cpp)
target_link_libraries(braggbench-port-openmp PRIVATE OpenMP::OpenMP_CXX)
