braggbench_add_tests(reference image_test.cpp noise_test.cpp)
