# Settings shared by the whole project and by a port that is configured alone.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/Conda.cmake")

get_filename_component(BRAGGBENCH_ROOT "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
option(BRAGGBENCH_WERROR "Treat compiler warnings as errors" OFF)

# By default Intel's compiler reorders sums, which undoes the rounding tricks in ports/common.
if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
  string(APPEND CMAKE_CXX_FLAGS " -fp-model=precise")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A run path that is to be rewritten on installing is padded with empty entries, and the loader
# takes each for the working folder. So the build tree has the final one.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# The build tree has the layout of an installation, so the program finds its files in either.
set(BRAGGBENCH_PORT_DIR lib/braggbench)
set(BRAGGBENCH_SHARE_DIR share/braggbench)

# revision.hpp names the commit. It is rewritten on each build, but only when that has changed.
set(generated "${CMAKE_BINARY_DIR}/generated")
add_custom_target(braggbench_revision
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${BRAGGBENCH_ROOT}" "-DOUTPUT=${generated}/revision.hpp"
          -P "${CMAKE_CURRENT_LIST_DIR}/WriteRevision.cmake"
  BYPRODUCTS "${generated}/revision.hpp"
  VERBATIM)

add_library(braggbench_settings INTERFACE)
add_dependencies(braggbench_settings braggbench_revision)
target_include_directories(braggbench_settings INTERFACE "${BRAGGBENCH_ROOT}" "${generated}")
target_compile_options(braggbench_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang|IntelLLVM")
  # From version 19 it warns of the inside of std::stable_sort in GCC 12's library.
  target_compile_options(braggbench_settings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wno-deprecated-declarations>")
endif()
if(BRAGGBENCH_WERROR)
  target_compile_options(braggbench_settings INTERFACE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()

# Finds a header-only library that ships no CMake package, as the target braggbench::<name>.
function(braggbench_find_headers name header)
  find_path(${name}_INCLUDE_DIR "${header}" REQUIRED)
  add_library(braggbench::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(braggbench::${name} INTERFACE "${${name}_INCLUDE_DIR}")
endfunction()

# Few systems but Debian's have Random123, so the one function that we use has a stand-in.
find_path(Random123_INCLUDE_DIR Random123/philox.h)
if(NOT Random123_INCLUDE_DIR)
  message(STATUS "Random123 was not found: using cmake/stand-in, which gives the same numbers")
  set(Random123_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/stand-in")
endif()
braggbench_find_headers(Random123 Random123/philox.h)
