add_library(braggbench_test_support STATIC problems.cpp program.cpp results.cpp)
target_link_libraries(braggbench_test_support
  PUBLIC braggbench_reports GTest::gmock
  PRIVATE nlohmann_json::nlohmann_json)
