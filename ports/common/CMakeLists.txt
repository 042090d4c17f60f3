find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS algorithms/*.cpp interface/*.cpp)
add_library(braggbench_port_common STATIC ${sources})
target_link_libraries(braggbench_port_common
  PUBLIC braggbench_settings braggbench::Random123 PRIVATE Threads::Threads)
set_target_properties(braggbench_port_common PROPERTIES CXX_STANDARD 17)

# A port that is built alone, without gemmi's headers, declines the kernel `fft`.
add_library(braggbench_host_fft STATIC EXCLUDE_FROM_ALL cpu/host_fft.cpp)
target_link_libraries(braggbench_host_fft PUBLIC braggbench_port_common)
set_target_properties(braggbench_host_fft PROPERTIES CXX_STANDARD 17)
find_path(pocketfft_INCLUDE_DIR gemmi/third_party/pocketfft_hdronly.h HINTS "${gemmi_INCLUDE_DIR}")
if(pocketfft_INCLUDE_DIR)
  target_include_directories(braggbench_host_fft SYSTEM PRIVATE "${pocketfft_INCLUDE_DIR}")
endif()

add_subdirectory(gpu)
