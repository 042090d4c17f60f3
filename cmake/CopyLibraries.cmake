# cmake -DBUILD=<build folder> -DBUNDLE=<installation> -P CopyLibraries.cmake, or run by CPack.
# The C library and the GPU driver (for AMD, ROCm) belong to the node and are not copied.
if(CPACK_BRAGGBENCH_BUILD)
  set(BUILD "${CPACK_BRAGGBENCH_BUILD}")
  set(BUNDLE "${CPACK_TEMPORARY_DIRECTORY}")
endif()
file(GLOB installed_ports RELATIVE "${BUNDLE}" "${BUNDLE}/lib/braggbench/*.so")
list(TRANSFORM installed_ports PREPEND "${BUILD}/" OUTPUT_VARIABLE ports)
file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES "${BUILD}/bin/braggbench"
  MODULES ${ports}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|mvec|dl|rt|pthread|resolv|cuda|amdhip64)\\.so")
foreach(library IN LISTS libraries)
  get_filename_component(name "${library}" NAME)
  file(REAL_PATH "${library}" real)
  file(COPY_FILE "${real}" "${BUNDLE}/lib/${name}")
endforeach()
