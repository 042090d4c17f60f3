# The libraries of the program. The ports find their own: Random123 and gemmi's pocketfft.
find_package(benchmark REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS iostreams)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
braggbench_find_headers(gemmi gemmi/mtz.hpp)
# Its CMake package has had three names, and asks for Boost, which MSGPACK_NO_BOOST does without.
braggbench_find_headers(msgpack msgpack/pack.hpp)

# Newer releases of fmt declare fmt::format in fmt/core.h only on request.
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()

# gemmi 0.5 is all headers. Later ones keep their readers and writers in a library.
find_package(gemmi CONFIG QUIET PATHS "${gemmi_INCLUDE_DIR}/.." NO_DEFAULT_PATH)
if(TARGET gemmi::gemmi_cpp)
  target_link_libraries(braggbench::gemmi INTERFACE gemmi::gemmi_cpp)
endif()

# Finds a library that ships no CMake package, as the target braggbench::<name>.
function(braggbench_find_library name header)
  find_path(${name}_INCLUDE_DIR "${header}" PATH_SUFFIXES ${ARGN} REQUIRED)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  braggbench_find_headers(${name} "${header}")
  target_link_libraries(braggbench::${name} INTERFACE "${${name}_LIBRARY}")
endfunction()

find_path(utfcpp_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
braggbench_find_headers(utfcpp utf8.h)
braggbench_find_library(cbf cbf.h cbflib cbf)
braggbench_find_library(isal isa-l/igzip_lib.h)
braggbench_find_library(lz4 lz4.h)
braggbench_find_library(xxhash xxhash.h)

# Debian's cpp-httplib is a compiled library, and pkg-config knows how it was configured. Most others
# are one header.
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib QUIET IMPORTED_TARGET cpp-httplib)
braggbench_find_headers(httplib httplib.h)
if(httplib_FOUND)
  target_link_libraries(braggbench::httplib INTERFACE PkgConfig::httplib)
endif()

# Makes a folder of the source tree appear as share/braggbench/<name>, when built and installed.
function(braggbench_share folder name)
  file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/${BRAGGBENCH_SHARE_DIR}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${folder}"
       "${CMAKE_BINARY_DIR}/${BRAGGBENCH_SHARE_DIR}/${name}" SYMBOLIC)
  install(DIRECTORY "${folder}/" DESTINATION "${BRAGGBENCH_SHARE_DIR}/${name}")
endfunction()
