# The example in C++, which one of these tests validates.
braggbench_add_test_port(example_simulation "${PROJECT_SOURCE_DIR}/ports/example/simulation.cpp")
set_target_properties(example_simulation PROPERTIES CXX_STANDARD 17)
target_compile_options(example_simulation PRIVATE -O2)

if(NOT BRAGGBENCH_PYTHON_MODULE)
  return()
endif()
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  get_filename_component(name "${file}" NAME_WE)
  add_test(NAME python.${name}
           COMMAND "${Python_EXECUTABLE}" -B -m pytest -q -p no:cacheprovider "${file}"
           WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  set_tests_properties(python.${name} PROPERTIES
    ENVIRONMENT "PYTHONPATH=${CMAKE_BINARY_DIR}/${BRAGGBENCH_SHARE_DIR}/python")
endforeach()
