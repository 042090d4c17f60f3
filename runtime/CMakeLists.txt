list(TRANSFORM kernels REPLACE ".+" "reference_port/\\0.cpp" OUTPUT_VARIABLE sources)
add_library(braggbench_reference_port STATIC reference_port/reference_port.cpp ${sources})
target_link_libraries(braggbench_reference_port PRIVATE braggbench_reference braggbench_port_common)
braggbench_list_kernels(braggbench_reference_port kernel_list.hpp
  INCLUDE ports/common/interface/function_table.hpp NAMESPACE braggbench::reference_port_parts
  TYPE "std::vector<bb_variant>()" SUFFIX variants KERNELS ${kernels})

braggbench_add_folder(runtime EXCEPT "^reference_"
  PUBLIC braggbench_support
  PRIVATE braggbench_port_common braggbench_reference_port braggbench::gemmi ${CMAKE_DL_LIBS})
