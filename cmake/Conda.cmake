# A conda environment's compiler has its own C and C++ libraries, with which the system's headers
# and libraries do not mix. So with that compiler the environment is searched, and the system is not.
if(NOT BRAGGBENCH_CONDA_PREFIX AND IS_DIRECTORY "$ENV{CONDA_PREFIX}")
  set(prefix "$ENV{CONDA_PREFIX}")
  cmake_path(IS_PREFIX prefix "${CMAKE_CXX_COMPILER}" NORMALIZE compiler_is_condas)
  if(compiler_is_condas)
    # Remembered, since a build may configure itself again in a shell without the environment.
    set(BRAGGBENCH_CONDA_PREFIX "${prefix}" CACHE INTERNAL "The compiler's conda environment")
  endif()
endif()

if(BRAGGBENCH_CONDA_PREFIX)
  message(STATUS "Libraries come from the conda environment ${BRAGGBENCH_CONDA_PREFIX}")
  list(APPEND CMAKE_PREFIX_PATH "${BRAGGBENCH_CONDA_PREFIX}")
  list(APPEND CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
endif()
