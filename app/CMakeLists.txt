add_subdirectory(options)

# A library, since some tests need the handlers in their own process.
add_library(braggbench_signals STATIC signals.cpp)
target_link_libraries(braggbench_signals PRIVATE braggbench_support HDF5::HDF5)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/signals[.]cpp$")
add_executable(braggbench ${sources})
# GCC warns of a mismatch where it sees `new` and the `free` within `delete` together.
set_source_files_properties(allocation.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(braggbench PRIVATE
  braggbench_campaign braggbench_faults braggbench_options braggbench_service braggbench_signals)
# RPATH, unlike RUNPATH, also serves the libraries that our libraries need.
target_link_options(braggbench PRIVATE "LINKER:--disable-new-dtags")
set_target_properties(braggbench PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

get_property(ports GLOBAL PROPERTY BRAGGBENCH_PORT_TARGETS)
add_dependencies(braggbench ${ports})
install(TARGETS braggbench RUNTIME DESTINATION bin)
