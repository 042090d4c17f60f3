# Ports that depend on what a site has installed, or on a compiler of their own.
include(ExternalProject)

# Those of these settings that are set here, as a file for `cmake -C`.
function(braggbench_write_settings file)
  set(text "")
  foreach(name IN LISTS ARGN)
    if(DEFINED ${name})
      string(APPEND text "set(${name} [==[${${name}}]==] CACHE STRING \"\" FORCE)\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT "${file}" CONTENT "@text@" @ONLY)
endfunction()

# braggbench_add_if_it_builds(<folder> <name> [<target>]) adds the port, unless it cannot be
# configured alone or its <target> does not build there. The trial is a process of its own, since
# an error in find_package or enable_language would end this one.
function(braggbench_add_if_it_builds folder name)
  set(trial "${CMAKE_BINARY_DIR}/trials/${folder}")
  braggbench_write_settings("${trial}.cmake"
    CMAKE_TOOLCHAIN_FILE CMAKE_MAKE_PROGRAM CMAKE_BUILD_TYPE CMAKE_PREFIX_PATH CMAKE_CXX_COMPILER
    CMAKE_CXX_FLAGS CMAKE_CUDA_COMPILER CMAKE_CUDA_HOST_COMPILER CMAKE_CUDA_ARCHITECTURES
    CMAKE_CUDA_FLAGS CUDAToolkit_ROOT Kokkos_ROOT BRAGGBENCH_CONDA_PREFIX)
  file(READ "${trial}.cmake" inputs)
  string(SHA1 inputs "${inputs} $ENV{CMAKE_PREFIX_PATH} $ENV{Kokkos_ROOT} $ENV{CUDACXX}")
  if(NOT inputs STREQUAL BRAGGBENCH_TRIED_${folder})
    file(REMOVE_RECURSE "${trial}")
    execute_process(
      COMMAND "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" -B "${trial}"
              -G "${CMAKE_GENERATOR}" -C "${trial}.cmake"
      RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
    if(status EQUAL 0 AND ARGN)
      execute_process(COMMAND "${CMAKE_COMMAND}" --build "${trial}" --target ${ARGN}
                      RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
    endif()
    if(NOT status EQUAL 0)
      file(WRITE "${trial}.log" "${log}")
      set(reason "it cannot be built here, as ${trial}.log shows")
      if(log MATCHES "left out: ([^\n]*)")
        set(reason "${CMAKE_MATCH_1}")
      endif()
      message(STATUS "The ${name} port is left out: ${reason}")
      return()
    endif()
    set(BRAGGBENCH_TRIED_${folder} "${inputs}" CACHE INTERNAL "What the port's trial passed with")
  endif()
  add_subdirectory(${folder})
endfunction()

# braggbench_add_with_compiler(<folder> <setting> <compiler's name>...) builds the port as a project
# of its own, with <setting> passed on and the compiler <setting>_COMPILER.
function(braggbench_add_with_compiler folder setting)
  find_program(${setting}_COMPILER NAMES ${ARGN} REQUIRED)
  set(CMAKE_CXX_COMPILER "${${setting}_COMPILER}")
  set(binary "${CMAKE_CURRENT_BINARY_DIR}/${folder}")
  braggbench_write_settings("${binary}.cmake" CMAKE_MAKE_PROGRAM CMAKE_BUILD_TYPE CMAKE_CXX_COMPILER
                            CUDAToolkit_ROOT BRAGGBENCH_ROCM_DEVICE_LIBS BRAGGBENCH_WERROR ${setting})
  # Other settings give another command, and so a new configure.
  file(SHA1 "${binary}.cmake" settings)
  set(file "${BRAGGBENCH_PORT_DIR}/braggbench-port-${folder}.so")
  ExternalProject_Add(braggbench-port-${folder}
    SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" BINARY_DIR "${binary}"
    CMAKE_ARGS -C "${binary}.cmake" --no-warn-unused-cli -DSETTINGS=${settings}
    BUILD_ALWAYS ON
    INSTALL_COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${binary}/${file}" "${CMAKE_BINARY_DIR}/${file}")
  file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/${BRAGGBENCH_PORT_DIR}")
  install(FILES "${CMAKE_BINARY_DIR}/${file}" DESTINATION "${BRAGGBENCH_PORT_DIR}")
  set_property(GLOBAL APPEND PROPERTY BRAGGBENCH_PORT_TARGETS braggbench-port-${folder})
endfunction()
