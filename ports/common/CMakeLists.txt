find_package(Threads REQUIRED)

add_library(braggbench_port_common STATIC
  background_inputs.cpp
  direct_sum_inputs.cpp
  frame_ring.cpp
  function_table.cpp
  mate_pairs.cpp
  simulation_inputs.cpp)
target_link_libraries(braggbench_port_common
  PUBLIC braggbench_settings braggbench::Random123 PRIVATE Threads::Threads)
set_target_properties(braggbench_port_common PROPERTIES CXX_STANDARD 17)

# A port that is built alone, without gemmi's headers, declines the kernel `fft`.
add_library(braggbench_host_fft STATIC EXCLUDE_FROM_ALL host_fft.cpp)
target_link_libraries(braggbench_host_fft PUBLIC braggbench_port_common)
set_target_properties(braggbench_host_fft PROPERTIES CXX_STANDARD 17)
find_path(pocketfft_INCLUDE_DIR gemmi/third_party/pocketfft_hdronly.h HINTS "${gemmi_INCLUDE_DIR}")
if(pocketfft_INCLUDE_DIR)
  target_include_directories(braggbench_host_fft SYSTEM PRIVATE "${pocketfft_INCLUDE_DIR}")
endif()

add_subdirectory(gpu)
