find_package(GTest REQUIRED)
include(GoogleTest)

# braggbench_add_tests(<folder> <source>...) builds one test program. It lies beside `braggbench`,
# so it finds the ports and cases as that does. Each test runs in a process of its own.
function(braggbench_add_tests folder)
  add_executable(test-${folder} ${ARGN})
  target_link_libraries(test-${folder} PRIVATE braggbench_test_support GTest::gtest_main)
  target_compile_options(test-${folder} PRIVATE -O1)
  # A copy in a bundle's bin/ finds the bundle's libraries.
  target_link_options(test-${folder} PRIVATE "LINKER:--disable-new-dtags")
  set_target_properties(test-${folder} PROPERTIES BUILD_RPATH "$ORIGIN/../lib")
  add_dependencies(test-${folder} braggbench)
  gtest_discover_tests(test-${folder} TEST_PREFIX "${folder}." DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

add_subdirectory(support)
add_subdirectory(reference)
add_subdirectory(ports)
add_subdirectory(fuzz)
add_subdirectory(datasets)
add_subdirectory(validate)
add_subdirectory(bench)
add_subdirectory(reports)
add_subdirectory(app)
add_subdirectory(campaign)
add_subdirectory(install)
add_subdirectory(conformance)
