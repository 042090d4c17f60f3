add_executable(braggbench
  bench.cpp
  check.cpp
  command_line.cpp
  console.cpp
  harness_command.cpp
  image_outputs.cpp
  integrate.cpp
  list.cpp
  main.cpp
  output_names.cpp
  recipe_arguments.cpp
  report.cpp
  run.cpp
  sfcalc.cpp
  simulate.cpp
  validate.cpp)
target_link_libraries(braggbench PRIVATE braggbench_reports CLI11::CLI11)
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS "BRAGGBENCH_VERSION=\"${PROJECT_VERSION}\""
  COMPILE_OPTIONS -O1) # it runs once, and compiles far sooner
# RPATH, unlike RUNPATH, also serves the libraries that our libraries need.
target_link_options(braggbench PRIVATE "LINKER:--disable-new-dtags")
set_target_properties(braggbench PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

get_property(ports GLOBAL PROPERTY BRAGGBENCH_PORT_TARGETS)
add_dependencies(braggbench ${ports})
install(TARGETS braggbench RUNTIME DESTINATION bin)
