find_package(GTest REQUIRED)
include(GoogleTest)

# Tests spend their time in the libraries that they call, so optimising them only slows the build.
# Conda's flags fortify the C library's calls, which needs an optimiser.
add_compile_options(-O0 -U_FORTIFY_SOURCE)

function(braggbench_discover_tests folder)
  gtest_discover_tests(test-${folder} TEST_PREFIX "${folder}." DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

# braggbench_add_tests(<folder> <source>...) builds one test program. It lies beside `braggbench`,
# so it finds the ports and cases as that does. Each test runs in a process of its own.
function(braggbench_add_tests folder)
  add_executable(test-${folder} ${ARGN})
  target_link_libraries(test-${folder} PRIVATE braggbench_test_helpers GTest::gtest_main)
  # A copy in a bundle's bin/ finds the bundle's libraries.
  target_link_options(test-${folder} PRIVATE "LINKER:--disable-new-dtags")
  set_target_properties(test-${folder} PROPERTIES
    BUILD_WITH_INSTALL_RPATH OFF BUILD_RPATH "$ORIGIN/../lib")
  add_dependencies(test-${folder} braggbench)
  braggbench_discover_tests(${folder})
endfunction()

# braggbench_add_test_port(<name> <source>...) builds test-ports/<name>.so, where the program does
# not look. The target braggbench_test_ports stands for them all.
add_custom_target(braggbench_test_ports)
function(braggbench_add_test_port name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE braggbench_settings m ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES
    PREFIX ""
    C_STANDARD 11
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/test-ports")
  add_dependencies(braggbench_test_ports ${name})
endfunction()

foreach(folder helpers reference ports fuzz formats experiment validate bench reports app campaign
               install conformance python)
  add_subdirectory(${folder})
endforeach()
