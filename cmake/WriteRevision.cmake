# cmake -DROOT=<source folder> -DOUTPUT=<header> -P WriteRevision.cmake
execute_process(
  COMMAND git describe --always --abbrev=12 --dirty --exclude=*
  WORKING_DIRECTORY "${ROOT}"
  OUTPUT_VARIABLE REVISION OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT REVISION)
  set(REVISION unknown)
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/revision.hpp.in" "${OUTPUT}" @ONLY)
