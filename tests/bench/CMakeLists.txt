# It goes to test-ports/, where the program does not look.
add_library(slowed-port MODULE slowed_port.cpp)
target_link_libraries(slowed-port PRIVATE braggbench_settings ${CMAKE_DL_LIBS})
set_target_properties(slowed-port PROPERTIES
  PREFIX ""
  OUTPUT_NAME slowed
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/test-ports")

braggbench_add_tests(bench
  change_points_test.cpp
  conditions_test.cpp
  interleaving_test.cpp
  peer_test.cpp
  statistics_test.cpp)
add_dependencies(test-bench slowed-port braggbench_test_ports)
