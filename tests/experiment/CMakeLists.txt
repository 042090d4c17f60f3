file(GLOB sources CONFIGURE_DEPENDS *.cpp ../datasets/*.cpp)
braggbench_add_tests(experiment ${sources})
target_link_libraries(test-experiment PRIVATE braggbench::lz4 HDF5::HDF5 ZLIB::ZLIB)
