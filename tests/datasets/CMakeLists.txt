braggbench_add_tests(datasets
  case_files_test.cpp
  ../formats/cbf_smv_frames_test.cpp
  ../experiment/dispersion_test.cpp
  ../experiment/distortion_tiles_test.cpp
  ../experiment/flags_test.cpp
  ../formats/flex_pickle_test.cpp
  ../formats/foreign_settings_test.cpp
  generated_frames_test.cpp
  ../formats/hdf5_frames_test.cpp
  ../support/host_memory_test.cpp
  ../experiment/image_files_test.cpp
  ../experiment/materials_test.cpp
  ../experiment/model_files_test.cpp
  ../experiment/mtz_test.cpp
  ../experiment/prediction_test.cpp
  ../experiment/recorded_frames_test.cpp
  ../experiment/sampling_test.cpp
  ../formats/saved_forms_test.cpp
  ../experiment/shadows_test.cpp
  ../experiment/spot_widths_test.cpp
  ../formats/table_header_test.cpp
  ../formats/text_files_test.cpp)
target_link_libraries(test-datasets PRIVATE
  braggbench_test_parsers braggbench::cbf braggbench::lz4 BZip2::BZip2 HDF5::HDF5 ZLIB::ZLIB)
