# The target `bundle` makes <build>/bundle: an installation with the shared libraries that it needs,
# which runs from anywhere on a node with no packages.
install(DIRECTORY model DESTINATION include/braggbench FILES_MATCHING PATTERN "*.h")
install(FILES LICENSE DESTINATION "${BRAGGBENCH_SHARE_DIR}")

set(bundle "${CMAKE_BINARY_DIR}/bundle")
add_custom_target(bundle
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${bundle}"
  COMMAND "${CMAKE_COMMAND}" --install "${CMAKE_BINARY_DIR}" --prefix "${bundle}" --strip
  COMMAND "${CMAKE_COMMAND}" "-DBUILD=${CMAKE_BINARY_DIR}" "-DBUNDLE=${bundle}"
          -P "${CMAKE_CURRENT_LIST_DIR}/CopyLibraries.cmake"
  VERBATIM)
add_dependencies(bundle braggbench)
