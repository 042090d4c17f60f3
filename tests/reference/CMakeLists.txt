braggbench_add_tests(reference direct_sum_test.cpp image_test.cpp indexing_test.cpp
                     integration_test.cpp map_test.cpp noise_test.cpp point_tree_test.cpp
                     shells_test.cpp)

# A program of its own, since the stand-in has the names of the library that it replaces.
add_executable(test-philox philox_test.cpp)
target_include_directories(test-philox PRIVATE "${PROJECT_SOURCE_DIR}/cmake/stand-in")
target_link_libraries(test-philox PRIVATE braggbench_settings GTest::gtest_main)
add_test(NAME reference.PhiloxStandIn COMMAND test-philox)
