# What an installation offers to other projects: headers, two libraries and a CMake package.
include(CMakePackageConfigHelpers)

add_library(braggbench_headers INTERFACE)
set_target_properties(braggbench_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(braggbench_headers INTERFACE "$<INSTALL_INTERFACE:include/braggbench>")
install(DIRECTORY model DESTINATION include/braggbench FILES_MATCHING PATTERN "*.h")

# api/braggbench.hpp and all that it includes.
install(DIRECTORY model DESTINATION include/braggbench FILES_MATCHING PATTERN "*.hpp")
foreach(header api/braggbench.hpp api/processing.hpp runtime/status.hpp support/errors.hpp)
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES ${header} DESTINATION include/braggbench/${folder})
endforeach()

# The target braggbench::<name>, which exports only what cmake/<name>.map lists. It lies among the
# ports, since lib/ on a caller's search path would give that caller a bundle's libraries.
function(braggbench_add_shared_library name file_name version)
  set(symbols "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.map")
  add_library(braggbench_shared_${name} SHARED ${ARGN})
  target_link_libraries(braggbench_shared_${name} INTERFACE braggbench_headers)
  target_link_options(braggbench_shared_${name} PRIVATE
    "LINKER:--version-script=${symbols}" "LINKER:--disable-new-dtags")
  set_target_properties(braggbench_shared_${name} PROPERTIES
    EXPORT_NAME ${name}
    OUTPUT_NAME ${file_name}
    SOVERSION ${version}
    LINKER_LANGUAGE CXX
    LINK_DEPENDS "${symbols}"
    INSTALL_RPATH "$ORIGIN/.."
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/${BRAGGBENCH_PORT_DIR}")
  add_dependencies(braggbench braggbench_shared_${name})
endfunction()

# Its version is BB_INTERFACE_VERSION.
braggbench_add_shared_library(reference braggbench-reference 1 runtime/reference_library.cpp)
target_link_libraries(braggbench_shared_reference PRIVATE braggbench_reference_port braggbench_settings)
braggbench_add_shared_library(library braggbench ${PROJECT_VERSION} $<TARGET_OBJECTS:braggbench_api>)
target_link_libraries(braggbench_shared_library PRIVATE braggbench_api)
target_compile_features(braggbench_shared_library INTERFACE cxx_std_20)

set(package_dir lib/cmake/braggbench)
install(TARGETS braggbench braggbench_headers braggbench_shared_library braggbench_shared_reference
        EXPORT braggbench-targets
        RUNTIME DESTINATION bin LIBRARY DESTINATION "${BRAGGBENCH_PORT_DIR}")
install(EXPORT braggbench-targets NAMESPACE braggbench:: DESTINATION "${package_dir}")
write_basic_package_version_file(generated/braggbench-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/braggbench-config.cmake
              "${CMAKE_BINARY_DIR}/generated/braggbench-config-version.cmake"
        DESTINATION "${package_dir}")

install(DIRECTORY ports/adapters ports/example ci/templates DESTINATION "${BRAGGBENCH_SHARE_DIR}"
        USE_SOURCE_PERMISSIONS PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE DESTINATION "${BRAGGBENCH_SHARE_DIR}")
