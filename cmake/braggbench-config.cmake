# find_package(braggbench) gives the function below and these targets:
#   braggbench::braggbench  the program
#   braggbench::headers     the C headers, such as "model/port.h"
#   braggbench::library     the C++ library behind "api/braggbench.hpp"
#   braggbench::reference   the library behind "model/reference.h"
include("${CMAKE_CURRENT_LIST_DIR}/braggbench-targets.cmake")

# braggbench_add_validation(NAME <test> PORT <target or file> [OPTIONS <argument>...])
# Adds a CTest test that runs `braggbench validate` on the port, with OPTIONS or else with
# `--suite quick`. It fails if the port is wrong, and also if nothing was checked.
function(braggbench_add_validation)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;PORT" "OPTIONS")
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_PORT OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "braggbench_add_validation takes\n"
                        "  NAME <test> PORT <target or file> [OPTIONS <argument>...]")
  endif()
  if(TARGET "${arg_PORT}")
    set(library "$<TARGET_FILE:${arg_PORT}>")
  else()
    get_filename_component(library "${arg_PORT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  if(NOT DEFINED arg_OPTIONS)
    set(arg_OPTIONS --suite quick)
  endif()
  add_test(NAME "${arg_NAME}"
           COMMAND braggbench::braggbench validate --port "${library}" ${arg_OPTIONS})
endfunction()
