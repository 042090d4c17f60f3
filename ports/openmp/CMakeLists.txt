cmake_minimum_required(VERSION 3.22)
project(braggbench-port-openmp LANGUAGES CXX)
include(../../cmake/Port.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX)

braggbench_add_port(openmp LANGUAGE CXX OPTIONS ${BRAGGBENCH_SIMD_OPTIONS}
  SOURCES background.cpp ceilings.cpp context.cpp direct_sum.cpp fft.cpp integration.cpp noise.cpp
          port.cpp reciprocal_map.cpp simulation.cpp spot_finding.cpp threshold.cpp)
target_link_libraries(braggbench-port-openmp PRIVATE braggbench_host_fft OpenMP::OpenMP_CXX)
