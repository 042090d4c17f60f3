add_library(braggbench_faults STATIC
  ../../kernels/background/faults.cpp
  conduct.cpp
  ../../kernels/direct_sum/faults.cpp
  faults.cpp
  ../../kernels/fft/faults.cpp
  ../../kernels/common/faults_device.cpp
  hidden_work.cpp
  ../../kernels/integration/faults.cpp
  lost_elements.cpp
  ../../kernels/noise/faults.cpp
  ../../kernels/reciprocal_map/faults.cpp
  ../../kernels/simulation/faults.cpp
  ../../kernels/simulation/faults_plan.cpp
  ../../kernels/spot_finding/faults.cpp
  stale_state.cpp)
target_link_libraries(braggbench_faults
  PRIVATE braggbench_datasets braggbench_host_fft braggbench_port_common)
# As in a port: the headers of two kernels may use one name.
set_target_properties(braggbench_faults PROPERTIES UNITY_BUILD OFF)
# ports/common is C++17, where a status may be compared with a double.
set_source_files_properties(../../kernels/integration/faults.cpp PROPERTIES
  COMPILE_OPTIONS -Wno-deprecated-enum-float-conversion)

target_sources(braggbench_validate PRIVATE selftest.cpp selftest_report.cpp)
target_link_libraries(braggbench_validate PRIVATE braggbench_faults nlohmann_json::nlohmann_json)
