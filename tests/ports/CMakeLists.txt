# It uses no path of the source or build tree, so a copy in a bundle's bin/ runs on a GPU node.
braggbench_add_tests(ports chunk_decoding_test.cpp
                     elementary_test.cpp frame_ring_test.cpp gpu_context_test.cpp
                     gridded_sum_test.cpp interface_test.cpp mate_pairs_test.cpp noise_test.cpp
                     suites_test.cpp task_errors_test.cpp threshold_tile_test.cpp
                     vendor_fft_test.cpp wave_test.cpp)
target_link_libraries(test-ports PRIVATE braggbench_port_gpu braggbench::lz4)
