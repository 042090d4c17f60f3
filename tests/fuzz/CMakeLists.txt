add_library(braggbench_test_parsers STATIC
  binary_parsers.cpp
  document_parsers.cpp
  parsers.cpp
  table_parsers.cpp)
target_link_libraries(braggbench_test_parsers PUBLIC braggbench_datasets)
target_compile_options(braggbench_test_parsers PRIVATE -O1)

if(BRAGGBENCH_FUZZ)
  # One source of reports/, which spares building the libraries between.
  add_executable(fuzz fuzzer.cpp "${PROJECT_SOURCE_DIR}/reports/result_reader.cpp")
  target_link_libraries(fuzz PRIVATE braggbench_test_parsers nlohmann_json::nlohmann_json)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_link_libraries(braggbench_test_parsers PUBLIC braggbench_reports)
  # Compiled in every build, so that it keeps up.
  add_library(braggbench_fuzzer OBJECT fuzzer.cpp)
  target_link_libraries(braggbench_fuzzer PRIVATE braggbench_test_parsers)
  braggbench_add_tests(fuzz damage_test.cpp round_trip_test.cpp)
  target_link_libraries(test-fuzz PRIVATE braggbench_test_parsers)
endif()
