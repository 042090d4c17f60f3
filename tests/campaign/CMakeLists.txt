# It goes to test-ports/, where the program does not look.
add_library(mishap-port MODULE mishap_port.cpp)
target_link_libraries(mishap-port PRIVATE braggbench_settings ${CMAKE_DL_LIBS})
set_target_properties(mishap-port PROPERTIES
  PREFIX ""
  OUTPUT_NAME mishap
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/test-ports")

braggbench_add_tests(campaign alone_test.cpp pulses_test.cpp ranks_test.cpp scaling_test.cpp)
target_link_libraries(test-campaign PRIVATE braggbench_campaign HDF5::HDF5)
add_dependencies(test-campaign mishap-port braggbench_test_ports)
set(mpiexec "")
if(TARGET braggbench-mpi AND MPIEXEC_EXECUTABLE)
  set(mpiexec "${MPIEXEC_EXECUTABLE}")
endif()
target_compile_definitions(test-campaign PRIVATE
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\"" "MPIEXEC=\"${mpiexec}\"")
