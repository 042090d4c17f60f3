braggbench_add_tests(reference direct_sum_test.cpp image_test.cpp integration_test.cpp map_test.cpp
                     noise_test.cpp variance_test.cpp)
