braggbench_add_folder(formats
  PUBLIC braggbench_support
  PRIVATE braggbench::cbf braggbench::gemmi braggbench::lz4 braggbench::msgpack braggbench::utfcpp
          Boost::iostreams HDF5::HDF5 nlohmann_json::nlohmann_json PNG::PNG tomlplusplus::tomlplusplus ZLIB::ZLIB)
# gemmi's CIF parser takes a minute to optimise fully, for no gain that matters.
set_source_files_properties(text/cif_blocks.cpp PROPERTIES COMPILE_OPTIONS "-O1;-std=c++17")
set_source_files_properties(refl_table.cpp PROPERTIES COMPILE_DEFINITIONS MSGPACK_NO_BOOST)
