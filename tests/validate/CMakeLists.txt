add_subdirectory(test_ports)
braggbench_add_tests(validate
  diagnosis_test.cpp
  examination_test.cpp
  gate_test.cpp
  judge_test.cpp
  ../kernels/problem_file_test.cpp
  ../kernels/siblings_test.cpp
  witness_test.cpp)
add_dependencies(test-validate braggbench_test_ports)
add_subdirectory(faults)
