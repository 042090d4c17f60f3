braggbench_add_tests(app check_test.cpp command_line_test.cpp manual_test.cpp sfcalc_test.cpp)
target_compile_definitions(test-app PRIVATE
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\"" "C_COMPILER=\"${CMAKE_C_COMPILER}\"")
