# One source of reports/, which spares building the libraries between.
add_library(braggbench_test_parsers STATIC
  binary_parsers.cpp
  document_parsers.cpp
  parsers.cpp
  table_parsers.cpp
  "${PROJECT_SOURCE_DIR}/reports/result_reader.cpp")
target_link_libraries(braggbench_test_parsers
  PUBLIC braggbench_datasets PRIVATE nlohmann_json::nlohmann_json)

if(BRAGGBENCH_FUZZ)
  add_executable(fuzz fuzzer.cpp)
  target_link_libraries(fuzz PRIVATE braggbench_test_parsers)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  # Compiled in every build, so that it keeps up.
  add_library(braggbench_fuzzer OBJECT fuzzer.cpp)
  target_link_libraries(braggbench_fuzzer PRIVATE braggbench_test_parsers)
  # It needs neither the program nor a port, so it is cheap to build under the sanitizers.
  add_executable(test-fuzz damage_test.cpp round_trip_test.cpp)
  target_link_libraries(test-fuzz PRIVATE braggbench_test_parsers GTest::gmock GTest::gtest_main)
  braggbench_discover_tests(fuzz)
endif()
