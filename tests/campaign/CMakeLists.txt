braggbench_add_test_port(mishap mishap_port.cpp)

braggbench_add_tests(campaign alone_test.cpp outputs_test.cpp parts_test.cpp pulses_test.cpp
                     ranks_test.cpp scaling_test.cpp)
target_link_libraries(test-campaign PRIVATE braggbench_campaign HDF5::HDF5)
add_dependencies(test-campaign braggbench_test_ports)
set(mpiexec "")
if(TARGET braggbench-mpi AND MPIEXEC_EXECUTABLE)
  set(mpiexec "${MPIEXEC_EXECUTABLE}")
endif()
target_compile_definitions(test-campaign PRIVATE
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\"" "MPIEXEC=\"${mpiexec}\"")
