add_library(braggbench_campaign_data STATIC
  ../../campaign/files/folder.cpp ../../campaign/files/identity.cpp ../../campaign/files/image_encoder.cpp ../../campaign/files/master_file.cpp ../../campaign/files/part_file.cpp ../../campaign/files/part_joining.cpp
  ../../campaign/files/part_reader.cpp ../../campaign/pulses.cpp)
target_link_libraries(braggbench_campaign_data
  PUBLIC braggbench_datasets PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json ZLIB::ZLIB)
