add_library(braggbench_faults STATIC
  background.cpp
  conduct.cpp
  direct_sum.cpp
  faults.cpp
  fft.cpp
  frame_device.cpp
  hidden_work.cpp
  integration.cpp
  lost_elements.cpp
  noise.cpp
  reciprocal_map.cpp
  simulation.cpp
  simulation_plan.cpp
  spot_finding.cpp
  stale_state.cpp)
target_link_libraries(braggbench_faults
  PRIVATE braggbench_datasets braggbench_host_fft braggbench_port_common)
# As in a port: the headers of two kernels may use one name.
set_target_properties(braggbench_faults PROPERTIES UNITY_BUILD OFF)
# ports/common is C++17, where a status may be compared with a double.
set_source_files_properties(integration.cpp PROPERTIES
  COMPILE_OPTIONS -Wno-deprecated-enum-float-conversion)

target_sources(braggbench_validate PRIVATE selftest.cpp selftest_report.cpp)
target_link_libraries(braggbench_validate PRIVATE braggbench_faults nlohmann_json::nlohmann_json)
