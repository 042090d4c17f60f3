# Each program costs a compilation of the same headers, so small folders share one.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../support/*.cpp)
braggbench_add_tests(formats ${sources})
target_link_libraries(test-formats PRIVATE braggbench_signals braggbench_test_parsers braggbench::cbf
  braggbench::lz4 Boost::iostreams HDF5::HDF5 ZLIB::ZLIB)
