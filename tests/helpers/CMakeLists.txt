add_library(braggbench_test_helpers STATIC ../helpers/problems.cpp ../helpers/program.cpp ../helpers/results.cpp)
target_link_libraries(braggbench_test_helpers
  PUBLIC braggbench_reports GTest::gmock
  PRIVATE nlohmann_json::nlohmann_json)
