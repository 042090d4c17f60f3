# Finds Kokkos as the target Kokkos::kokkos, if there is one: the installation under Kokkos_ROOT or
# CMAKE_PREFIX_PATH, or else the serial one in Debian's Trilinos.
if(Kokkos_ROOT OR NOT "$ENV{Kokkos_ROOT}" STREQUAL "")
  set(need REQUIRED)
else()
  set(need QUIET)
endif()
# The system's folders are left out, since Debian's package there names a folder that is missing.
find_package(Kokkos CONFIG ${need} OPTIONAL_COMPONENTS separable_compilation
             NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH NO_CMAKE_PACKAGE_REGISTRY)

if(NOT Kokkos_FOUND)
  find_path(TrilinosKokkos_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos)
  find_library(TrilinosKokkos_LIBRARY trilinos_kokkoscore)
  if(TrilinosKokkos_INCLUDE_DIR AND TrilinosKokkos_LIBRARY)
    add_library(Kokkos::kokkos INTERFACE IMPORTED)
    target_include_directories(Kokkos::kokkos INTERFACE "${TrilinosKokkos_INCLUDE_DIR}")
    target_link_libraries(Kokkos::kokkos INTERFACE "${TrilinosKokkos_LIBRARY}")
    set(Kokkos_DEVICES SERIAL)
  endif()
endif()
