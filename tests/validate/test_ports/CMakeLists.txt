# Ports in plain C for testing the gate. They go to test-ports/, where the program does not look.
add_custom_target(braggbench_test_ports)

function(braggbench_add_test_port name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE braggbench_settings m)
  # C11 cannot leave a parameter unnamed. On the sources, this comes after -Wextra, as Clang needs.
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    C_STANDARD 11
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/test-ports")
  add_dependencies(braggbench_test_ports ${name})
endfunction()

braggbench_add_test_port(braggbench-port-plain plain.c thomson.c)
braggbench_add_test_port(braggbench-port-faulty faulty.c thomson.c)
braggbench_add_test_port(loading-port loading.c thomson.c)
braggbench_add_test_port(future-port future.c)
braggbench_add_test_port(not-a-port thomson.c)
