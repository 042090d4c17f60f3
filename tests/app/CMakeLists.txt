braggbench_add_test_port(port-without-fft port_without_fft.cpp)
target_compile_definitions(port-without-fft PRIVATE
  "OPENMP_PORT=\"$<TARGET_FILE:braggbench-port-openmp>\"")
braggbench_add_test_port(cramped cramped_port.cpp)
target_compile_definitions(cramped PRIVATE "OPENMP_PORT=\"$<TARGET_FILE:braggbench-port-openmp>\"")
braggbench_add_test_port(without-locks without_locks.c)

braggbench_add_tests(app
  ../api/engine_test.cpp
  ../api/routes_test.cpp
  check_test.cpp
  command_line_test.cpp
  default_physics_test.cpp
  dials_files_test.cpp
  drawn_experiment.cpp
  experiment_list_test.cpp
  experiment_models_test.cpp
  integrate_test.cpp
  interruption_test.cpp
  limits_test.cpp
  manual_test.cpp
  map_test.cpp
  pixel_units_test.cpp
  protected_files_test.cpp
  reproducer_test.cpp
  sfcalc_test.cpp
  shadows_test.cpp
  sweep_test.cpp
  unmerged_mtz_test.cpp
  written_names_test.cpp)
target_link_libraries(test-app PRIVATE braggbench_signals
  braggbench::gemmi braggbench::lz4 braggbench::msgpack
  HDF5::HDF5 nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB)
set_source_files_properties(dials_files_test.cpp PROPERTIES COMPILE_DEFINITIONS MSGPACK_NO_BOOST)
add_dependencies(test-app port-without-fft without-locks)
target_compile_definitions(test-app PRIVATE
  "PORT_WITHOUT_FFT=\"$<TARGET_FILE:port-without-fft>\""
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\""
  "CMAKE_PROGRAM=\"${CMAKE_COMMAND}\"" "CXX_COMPILER=\"${CMAKE_CXX_COMPILER}\""
  "CXX_FLAGS=\"${CMAKE_CXX_FLAGS}\"")
# It draws the frames of some forty tests, pixel by pixel.
set_source_files_properties(drawn_experiment.cpp PROPERTIES COMPILE_OPTIONS -O2)
