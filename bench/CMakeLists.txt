add_library(braggbench_bench STATIC
  cache_sweep.cpp
  ceilings.cpp
  change_points.cpp
  disturbances.cpp
  expectations.cpp
  harness.cpp
  machine.cpp
  peer.cpp
  sampler.cpp
  selection.cpp
  statistics.cpp
  timing.cpp)
target_link_libraries(braggbench_bench PUBLIC braggbench_validate PRIVATE benchmark::benchmark)
add_subdirectory(campaign)
