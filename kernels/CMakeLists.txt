braggbench_add_folder(kernels EXCEPT "/faults" PUBLIC braggbench_validate PRIVATE braggbench_port_common)
braggbench_list_kernels(braggbench_kernels kernel_list.hpp INCLUDE validate/kernel.hpp
  NAMESPACE braggbench TYPE "Kernel()" SUFFIX kernel KERNELS ${kernels})

# The port "faults", and the selftest that uses it.
file(GLOB of_any_kernel CONFIGURE_DEPENDS ../validate/faults/*.cpp)
file(GLOB of_one_kernel CONFIGURE_DEPENDS */faults*.cpp)
add_library(braggbench_faults STATIC ${of_any_kernel} ${of_one_kernel})
target_link_libraries(braggbench_faults
  PUBLIC braggbench_validate
  PRIVATE braggbench_host_fft braggbench_port_common nlohmann_json::nlohmann_json)
braggbench_list_kernels(braggbench_faults fault_list.hpp INCLUDE validate/faults/catalogue.hpp
  NAMESPACE braggbench::ports::faults TYPE "void(Catalogue&)" SUFFIX faults KERNELS ${kernels})
# As in a port, the headers of two kernels may use one name.
set_source_files_properties(${of_one_kernel} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# ports/common is C++17, where a status may be compared with a double.
set_source_files_properties(integration/faults.cpp
  PROPERTIES COMPILE_OPTIONS -Wno-deprecated-enum-float-conversion)
