# Building one of our ports, within the project or alone.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/Settings.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Kernels.cmake")
add_subdirectory("${BRAGGBENCH_ROOT}/ports/common" "${CMAKE_BINARY_DIR}/ports/common")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # It warns of code inside pocketfft, once that is inlined.
  target_compile_options(braggbench_host_fft PRIVATE -Wno-maybe-uninitialized)
endif()

# These let loops with square roots and selections vectorise. Unlike -ffast-math they keep the
# order of operations, on which the rounding tricks in ports/common rely.
set(BRAGGBENCH_SIMD_OPTIONS -fno-math-errno -fno-trapping-math -ffp-contract=fast)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND BRAGGBENCH_SIMD_OPTIONS -mprefer-vector-width=512)
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Some loops cannot vectorise for the generic processor.
  list(APPEND BRAGGBENCH_SIMD_OPTIONS -Wno-pass-failed)
endif()

# braggbench_add_port(<name> LANGUAGE <CXX|CUDA> SOURCES <file>... KERNELS <name>...
#                     [OPTIONS <flag>...] [NAMESPACE <name>])
# The target is braggbench-port-<name>. Its compiler and flags go into every result file. Behind a
# wrapper, COMPILER <text> names the real one, and HIDDEN_OPTIONS <flag>... what else it is given.
function(braggbench_add_port name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LANGUAGE;COMPILER;NAMESPACE" "SOURCES;KERNELS;OPTIONS;HIDDEN_OPTIONS")
  set(target braggbench-port-${name})
  add_library(${target} MODULE ${arg_SOURCES})
  if(NOT arg_NAMESPACE)
    set(arg_NAMESPACE ${name})
  endif()
  braggbench_list_kernels(${target} kernel_list.hpp INCLUDE ports/common/interface/function_table.hpp
    NAMESPACE braggbench::ports::${arg_NAMESPACE} TYPE "std::vector<bb_variant>()" SUFFIX variants
    KERNELS ${arg_KERNELS})
  target_link_libraries(${target} PRIVATE braggbench_port_common)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${arg_LANGUAGE}>:${arg_OPTIONS}>")
  target_link_options(${target} PRIVATE "LINKER:--exclude-libs,ALL" "LINKER:--disable-new-dtags")
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    UNITY_BUILD OFF # what a kernel's file inlines must not depend on its neighbours
    CXX_STANDARD 17
    CXX_VISIBILITY_PRESET hidden
    CUDA_STANDARD 17
    CUDA_VISIBILITY_PRESET hidden
    INSTALL_RPATH "$ORIGIN/.."
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/${BRAGGBENCH_PORT_DIR}")

  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  set(language CMAKE_${arg_LANGUAGE})
  string(JOIN " " flags ${${language}_FLAGS} ${${language}_FLAGS_${config}} ${arg_OPTIONS}
         ${arg_HIDDEN_OPTIONS})
  string(REPLACE "\"" "" flags "${flags}")
  if(NOT arg_COMPILER)
    set(arg_COMPILER "${${language}_COMPILER_ID} ${${language}_COMPILER_VERSION}")
  endif()
  if(name STREQUAL kokkos-cuda) # nvcc_wrapper drops the spaces in a definition
    string(REPLACE " " "\\040" arg_COMPILER "${arg_COMPILER}")
    string(REPLACE " " "\\040" flags "${flags}")
  endif()
  target_compile_definitions(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:BB_PORT_COMPILER=\"${arg_COMPILER}\">")
  set_source_files_properties(port.cpp PROPERTIES COMPILE_DEFINITIONS "BB_PORT_FLAGS=\"${flags}\"")

  install(TARGETS ${target} LIBRARY DESTINATION "${BRAGGBENCH_PORT_DIR}")
  set_property(GLOBAL APPEND PROPERTY BRAGGBENCH_PORT_TARGETS ${target})
endfunction()
