add_library(braggbench_bench STATIC
  ceilings.cpp
  harness.cpp
  machine.cpp
  peer.cpp
  selection.cpp
  timing.cpp)
target_link_libraries(braggbench_bench PUBLIC braggbench_validate PRIVATE benchmark::benchmark)
