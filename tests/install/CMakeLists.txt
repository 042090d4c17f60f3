braggbench_add_tests(install nightly_test.cpp package_test.cpp site_test.cpp)
add_dependencies(test-install braggbench_test_ports)
# Outside projects get our compilers and flags, since a library with a sanitizer needs that.
target_compile_definitions(test-install PRIVATE
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\"" "CMAKE_PROGRAM=\"${CMAKE_COMMAND}\""
  "CXX_COMPILER=\"${CMAKE_CXX_COMPILER}\""
  "C_COMPILER=\"${CMAKE_C_COMPILER}\"" "C_FLAGS=\"${CMAKE_C_FLAGS}\"")
