braggbench_add_tests(app check_test.cpp command_line_test.cpp sfcalc_test.cpp)
