cmake_minimum_required(VERSION 3.22)
project(example LANGUAGES CXX)

find_package(braggbench REQUIRED)

add_library(example MODULE direct_sum.cpp)
target_link_libraries(example PRIVATE braggbench::headers)
target_compile_features(example PRIVATE cxx_std_17)
set_target_properties(example PROPERTIES PREFIX "") # example.so

add_library(example-simulation MODULE simulation.cpp)
target_link_libraries(example-simulation PRIVATE braggbench::headers)
target_compile_features(example-simulation PRIVATE cxx_std_17)
set_target_properties(example-simulation PROPERTIES PREFIX "")

enable_testing()
braggbench_add_validation(NAME quick PORT example OPTIONS --suite quick --kernel direct_sum)
