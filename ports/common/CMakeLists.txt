find_package(Threads REQUIRED)

add_library(braggbench_port_common STATIC
  background_inputs.cpp
  direct_sum_inputs.cpp
  frame_ring.cpp
  function_table.cpp
  simulation_inputs.cpp)
target_link_libraries(braggbench_port_common
  PUBLIC braggbench_settings braggbench::Random123 PRIVATE Threads::Threads)
set_target_properties(braggbench_port_common PROPERTIES CXX_STANDARD 17)

add_subdirectory(gpu)
