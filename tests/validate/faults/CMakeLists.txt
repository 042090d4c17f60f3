braggbench_add_tests(faults port_test.cpp selftest_test.cpp)
target_link_libraries(test-faults PRIVATE braggbench_faults nlohmann_json::nlohmann_json)
