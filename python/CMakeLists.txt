# A port in Python needs only the package's own Python files, which every installation has.
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
     braggbench/*.py braggbench/*.pyi braggbench/py.typed)
file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/${BRAGGBENCH_SHARE_DIR}/python/braggbench")
foreach(file IN LISTS package_files)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${file}"
       "${CMAKE_BINARY_DIR}/${BRAGGBENCH_SHARE_DIR}/python/${file}" SYMBOLIC)
endforeach()
install(FILES ${package_files} DESTINATION "${BRAGGBENCH_SHARE_DIR}/python/braggbench")

if(NOT BRAGGBENCH_PYTHON_MODULE)
  return()
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE braggbench_validate)
# The libraries of another package, such as DIALS's Boost, must not meet our symbols.
target_link_options(_core PRIVATE "LINKER:--exclude-libs,ALL" "LINKER:--disable-new-dtags")
set_target_properties(_core PROPERTIES
  INSTALL_RPATH "$ORIGIN/lib"
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/${BRAGGBENCH_SHARE_DIR}/python/braggbench")
add_dependencies(_core braggbench)
# In a wheel, the package's folder is the whole installation.
if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION .)
endif()
