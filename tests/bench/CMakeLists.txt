braggbench_add_test_port(slowed slowed_port.cpp)
braggbench_add_test_port(careless careless_port.cpp)

braggbench_add_tests(bench
  change_points_test.cpp
  conditions_test.cpp
  expectations_test.cpp
  honest_times_test.cpp
  interleaving_test.cpp
  peer_test.cpp
  statistics_test.cpp)
add_dependencies(test-bench braggbench_test_ports)
