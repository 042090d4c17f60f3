cmake_minimum_required(VERSION 3.22)
project(example LANGUAGES CXX)

find_package(braggbench REQUIRED)

add_library(example MODULE direct_sum.cpp)
target_link_libraries(example PRIVATE braggbench::headers)
target_compile_features(example PRIVATE cxx_std_17)
set_target_properties(example PROPERTIES PREFIX "") # example.so

enable_testing()
braggbench_add_validation(NAME quick PORT example OPTIONS --suite quick --kernel direct_sum)
