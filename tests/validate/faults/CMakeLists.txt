braggbench_add_tests(faults port_test.cpp selftest_test.cpp)
target_link_libraries(test-faults PRIVATE nlohmann_json::nlohmann_json)
