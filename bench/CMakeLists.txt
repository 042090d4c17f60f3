add_library(braggbench_bench STATIC
  ceilings.cpp
  change_points.cpp
  harness.cpp
  machine.cpp
  peer.cpp
  selection.cpp
  statistics.cpp
  timing.cpp)
target_link_libraries(braggbench_bench PUBLIC braggbench_validate PRIVATE benchmark::benchmark)
