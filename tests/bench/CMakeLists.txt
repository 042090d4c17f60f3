braggbench_add_tests(bench peer_test.cpp)
