braggbench_add_tests(datasets
  case_files.cpp
  cbf_smv_frames.cpp
  flags.cpp
  foreign_settings.cpp
  generated_frames.cpp
  hdf5_frames.cpp
  host_memory.cpp
  image_files.cpp
  materials.cpp
  mtz.cpp
  prediction.cpp
  sampling.cpp
  saved_forms.cpp
  text_files.cpp)
target_link_libraries(test-datasets PRIVATE
  braggbench_test_parsers braggbench::cbf braggbench::lz4 BZip2::BZip2 HDF5::HDF5 ZLIB::ZLIB)
