# cmake -DROOT=<source folder> -DOUTPUT=<header> -P WriteRevision.cmake
# An unpacked archive has no .git, and must not take the commit of a repository around it.
if(EXISTS "${ROOT}/.git")
  execute_process(
    COMMAND git describe --always --abbrev=12 --dirty --exclude=*
    WORKING_DIRECTORY "${ROOT}"
    OUTPUT_VARIABLE REVISION OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT REVISION)
  set(REVISION unknown)
endif()

# The lines of each folder of ports/ that are neither blank nor comments.
file(GLOB_RECURSE sources RELATIVE "${ROOT}/ports" "${ROOT}/ports/*.?pp" "${ROOT}/ports/*.cu"
     "${ROOT}/ports/*.cuh" "${ROOT}/ports/*.hip")
foreach(source IN LISTS sources)
  file(READ "${ROOT}/ports/${source}" text)
  string(REGEX REPLACE "\n *[^ /\n][^\n]*" "\t" text "\n${text}")
  string(REGEX REPLACE "[^\t]" "" text "${text}")
  string(LENGTH "${text}" count)
  get_filename_component(folder "${source}" DIRECTORY)
  math(EXPR lines_${folder} "0${lines_${folder}} + ${count}")
  list(APPEND folders "${folder}")
endforeach()
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  string(APPEND PORT_LINES "  if (folder == \"${folder}\") return ${lines_${folder}};\n")
endforeach()

configure_file("${CMAKE_CURRENT_LIST_DIR}/revision.hpp.in" "${OUTPUT}" @ONLY)
