braggbench_add_folder(experiment
  PUBLIC braggbench_formats
  PRIVATE braggbench::gemmi braggbench::msgpack HDF5::HDF5 nlohmann_json::nlohmann_json ZLIB::ZLIB)
set_source_files_properties(dials/outputs/refl_file.cpp
  PROPERTIES COMPILE_DEFINITIONS MSGPACK_NO_BOOST)
# It must be the first to include gemmi's MTZ header, to switch the writer on.
set_source_files_properties(structure/structure_factor_files.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
braggbench_share(structure/tables tables)
