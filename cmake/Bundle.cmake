# The target `bundle` makes <build>/bundle: an installation with the shared libraries that it needs,
# which runs from anywhere on a node with no packages. CPack puts the same into an archive.
set(bundle "${CMAKE_BINARY_DIR}/bundle")
set(copy_libraries "${CMAKE_CURRENT_LIST_DIR}/CopyLibraries.cmake")
add_custom_target(bundle
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${bundle}"
  COMMAND "${CMAKE_COMMAND}" --install "${CMAKE_BINARY_DIR}" --prefix "${bundle}" --strip
  COMMAND "${CMAKE_COMMAND}" "-DBUILD=${CMAKE_BINARY_DIR}" "-DBUNDLE=${bundle}"
          -P "${copy_libraries}"
  VERBATIM)
add_dependencies(bundle braggbench)

set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_BRAGGBENCH_BUILD "${CMAKE_BINARY_DIR}")
set(CPACK_PRE_BUILD_SCRIPTS "${copy_libraries}")
include(CPack)
