add_library(braggbench_campaign_data STATIC
  folder.cpp identity.cpp image_encoder.cpp master_file.cpp part_file.cpp part_joining.cpp
  part_reader.cpp pulses.cpp)
target_link_libraries(braggbench_campaign_data
  PUBLIC braggbench_datasets PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json ZLIB::ZLIB)
