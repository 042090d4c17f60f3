# Each kernel is a folder of kernels/. A port takes those for which it has a file.
include_guard(GLOBAL)
set_property(GLOBAL PROPERTY BRAGGBENCH_KERNELS
  simulation background noise direct_sum spot_finding integration reciprocal_map fft indexing)

# Sets <variable> to the kernels that have a file NAME.<ending> in the current folder.
function(braggbench_kernels_here variable ending)
  get_property(kernels GLOBAL PROPERTY BRAGGBENCH_KERNELS)
  list(TRANSFORM kernels APPEND .${ending})
  file(GLOB found CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${kernels})
  list(TRANSFORM found REPLACE "[.]${ending}$" "")
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# braggbench_list_kernels(<target> <header> INCLUDE <file> NAMESPACE <name> TYPE <function type>
#                         SUFFIX <word> KERNELS <name>...)
# Writes a header that declares the function NAME_<word> of each kernel, and lists them all as
# kEachKernel. A kernel that lacks its function then fails to link.
function(braggbench_list_kernels target header)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "INCLUDE;NAMESPACE;TYPE;SUFFIX" "KERNELS")
  list(TRANSFORM arg_KERNELS APPEND _${arg_SUFFIX})
  list(JOIN arg_KERNELS ", " functions)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}-generated")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernel_list.hpp.in" "${folder}/${header}" @ONLY)
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
