# What an installation offers to other projects: headers, the reference library and a CMake package.
include(CMakePackageConfigHelpers)

add_library(braggbench_headers INTERFACE)
set_target_properties(braggbench_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(braggbench_headers INTERFACE "$<INSTALL_INTERFACE:include/braggbench>")
install(DIRECTORY model DESTINATION include/braggbench FILES_MATCHING PATTERN "*.h")

set(exported_symbols "${CMAKE_CURRENT_LIST_DIR}/reference.map")
add_library(braggbench_reference_library SHARED
  runtime/reference_library.cpp runtime/reference_port/reference_port.cpp)
target_link_libraries(braggbench_reference_library
  INTERFACE braggbench_headers PRIVATE braggbench_reference braggbench_port_common)
target_link_options(braggbench_reference_library PRIVATE
  "LINKER:--version-script=${exported_symbols}" "LINKER:--disable-new-dtags")
# It lies among the ports, since lib/ on a caller's search path would give it a bundle's libraries.
set_target_properties(braggbench_reference_library PROPERTIES
  EXPORT_NAME reference
  OUTPUT_NAME braggbench-reference
  SOVERSION 1 # BB_INTERFACE_VERSION
  LINK_DEPENDS "${exported_symbols}"
  INSTALL_RPATH "$ORIGIN/.."
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/${BRAGGBENCH_PORT_DIR}")

set(package_dir lib/cmake/braggbench)
install(TARGETS braggbench braggbench_headers braggbench_reference_library EXPORT braggbench-targets
        RUNTIME DESTINATION bin LIBRARY DESTINATION "${BRAGGBENCH_PORT_DIR}")
install(EXPORT braggbench-targets NAMESPACE braggbench:: DESTINATION "${package_dir}")
write_basic_package_version_file(generated/braggbench-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/braggbench-config.cmake
              "${CMAKE_BINARY_DIR}/generated/braggbench-config-version.cmake"
        DESTINATION "${package_dir}")

install(DIRECTORY ports/example ci/templates DESTINATION "${BRAGGBENCH_SHARE_DIR}"
        USE_SOURCE_PERMISSIONS PATTERN build EXCLUDE)
install(FILES LICENSE DESTINATION "${BRAGGBENCH_SHARE_DIR}")
