braggbench_add_tests(reports
  comparison_test.cpp contribution_test.cpp formats_test.cpp history_test.cpp revisions_test.cpp
  study_test.cpp)
add_dependencies(test-reports braggbench_test_ports)
target_link_libraries(test-reports PRIVATE nlohmann_json::nlohmann_json)
add_subdirectory(viewer)
