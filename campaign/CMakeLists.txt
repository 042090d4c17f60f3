braggbench_add_folder(campaign
  PUBLIC braggbench_bench
  PRIVATE braggbench::isal braggbench::xxhash HDF5::HDF5 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

if(BRAGGBENCH_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(NOT MPI_C_FOUND)
  message(STATUS "Without MPI: a campaign runs in one process")
  return()
endif()
# In a folder of its own, so that a bundle leaves the MPI libraries to the node.
add_library(braggbench-mpi MODULE ../bench/campaign/mpi_library.c)
target_link_libraries(braggbench-mpi PRIVATE braggbench_settings MPI::MPI_C)
set_target_properties(braggbench-mpi PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/${BRAGGBENCH_PORT_DIR}/mpi")
add_dependencies(braggbench_campaign braggbench-mpi)
install(TARGETS braggbench-mpi LIBRARY DESTINATION "${BRAGGBENCH_PORT_DIR}/mpi")
