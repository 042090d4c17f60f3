# It uses no path of the source or build tree, so a copy in a bundle's bin/ runs on a GPU node.
braggbench_add_tests(ports interface_test.cpp noise_test.cpp suites_test.cpp)
