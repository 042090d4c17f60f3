add_subdirectory(test_ports)
braggbench_add_tests(validate
  diagnosis_test.cpp
  examination_test.cpp
  gate_test.cpp
  judge_test.cpp
  problem_file_test.cpp
  siblings_test.cpp
  witness_test.cpp)
add_dependencies(test-validate braggbench_test_ports)
add_subdirectory(faults)
