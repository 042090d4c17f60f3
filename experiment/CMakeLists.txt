braggbench_add_folder(experiment
  PUBLIC braggbench_formats nlohmann_json::nlohmann_json
  PRIVATE braggbench::gemmi HDF5::HDF5 ZLIB::ZLIB)
# It must be the first to include gemmi's MTZ header, to switch the writer on.
set_source_files_properties(structure/structure_factor_files.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
braggbench_share(structure/tables tables)
