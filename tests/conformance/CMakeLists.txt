# It uses no path of the source or build tree, so a copy in a bundle's bin/ runs on a GPU node.
braggbench_add_tests(conformance
  cctbx_test.cpp
  frame_files_test.cpp
  measured_experiments_test.cpp
  measured_maps_test.cpp
  measured_pixels_test.cpp
  nanobragg_test.cpp
  shadows_test.cpp
  refined_models_test.cpp
  released_files_test.cpp
  structure_factor_test.cpp)
target_link_libraries(test-conformance PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json)
