braggbench_add_tests(app
  check_test.cpp
  command_line_test.cpp
  drawn_experiment.cpp
  experiment_list_test.cpp
  integrate_test.cpp
  manual_test.cpp
  reproducer_test.cpp
  sfcalc_test.cpp)
target_link_libraries(test-app PRIVATE braggbench::gemmi nlohmann_json::nlohmann_json PNG::PNG)
target_compile_definitions(test-app PRIVATE
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\"" "C_COMPILER=\"${CMAKE_C_COMPILER}\"")
