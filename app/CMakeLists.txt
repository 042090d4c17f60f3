add_subdirectory(options)

add_executable(braggbench
  allocation.cpp
  bench.cpp
  campaign.cpp
  check.cpp
  compare.cpp
  console.cpp
  export.cpp
  failure_diagnosis.cpp
  harness_command.cpp
  history.cpp
  image_outputs.cpp
  ../api/integration.cpp
  integration_outputs.cpp
  list.cpp
  main.cpp
  map.cpp
  output_names.cpp
  random_summary.cpp
  recipe_arguments.cpp
  report.cpp
  run.cpp
  selftest.cpp
  sfcalc.cpp
  simulate.cpp
  sweep_outputs.cpp
  validate.cpp)
# GCC warns of a mismatch where it sees `new` and the `free` within `delete` together.
set_source_files_properties(allocation.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(braggbench PRIVATE braggbench_campaign braggbench_options braggbench_reports)
# RPATH, unlike RUNPATH, also serves the libraries that our libraries need.
target_link_options(braggbench PRIVATE "LINKER:--disable-new-dtags")
set_target_properties(braggbench PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

get_property(ports GLOBAL PROPERTY BRAGGBENCH_PORT_TARGETS)
add_dependencies(braggbench ${ports})
install(TARGETS braggbench RUNTIME DESTINATION bin)
