braggbench_add_tests(datasets
  case_files_test.cpp
  cbf_smv_frames_test.cpp
  dispersion_test.cpp
  distortion_tiles_test.cpp
  flags_test.cpp
  flex_pickle_test.cpp
  foreign_settings_test.cpp
  generated_frames_test.cpp
  hdf5_frames_test.cpp
  host_memory_test.cpp
  image_files_test.cpp
  materials_test.cpp
  model_files_test.cpp
  mtz_test.cpp
  prediction_test.cpp
  recorded_frames_test.cpp
  sampling_test.cpp
  saved_forms_test.cpp
  shadows_test.cpp
  spot_widths_test.cpp
  table_header_test.cpp
  text_files_test.cpp)
target_link_libraries(test-datasets PRIVATE
  braggbench_test_parsers braggbench::cbf braggbench::lz4 BZip2::BZip2 HDF5::HDF5 ZLIB::ZLIB)
