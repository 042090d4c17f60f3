# hipcc compiles the kernels, and the C++ compiler the rest. CMake's own HIP language does not find
# Debian 12's ROCm.
set(CMAKE_HIP_ARCHITECTURES gfx90a CACHE STRING "AMD GPUs to build for")
find_program(BRAGGBENCH_HIPCC hipcc HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin REQUIRED)
file(REAL_PATH "${BRAGGBENCH_HIPCC}" real_hipcc) # ROCm links it into /usr/bin
get_filename_component(rocm "${real_hipcc}/../.." ABSOLUTE)
find_path(amdhip_INCLUDE_DIR hip/hip_runtime_api.h HINTS "${rocm}/include" REQUIRED)
find_library(amdhip_LIBRARY amdhip64 HINTS "${rocm}/lib" REQUIRED)

list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE targets)
set(hipcc "${CMAKE_COMMAND}" -E env HIP_PLATFORM=amd "${BRAGGBENCH_HIPCC}")
execute_process(COMMAND ${hipcc} ${targets} --version OUTPUT_VARIABLE version ERROR_QUIET)
string(REGEX REPLACE ".*HIP version: ([0-9.]+).*clang version ([0-9.]+).*" "hipcc \\1, Clang \\2"
       compiler "${version}")

# No fp32 value here comes near the denormals. The atomics are "unsafe" only in the host's memory.
# Without the limit on a block, a kernel would leave registers for 1024 threads.
set(options -O3 ${targets} -fgpu-flush-denormals-to-zero -munsafe-fp-atomics
            --gpu-max-threads-per-block=256)
set(warnings -Wall -Wextra -Wshadow)
if(BRAGGBENCH_WERROR)
  list(APPEND warnings -Werror)
endif()

# The compiler's remarks go to a file, which is shown if it fails.
set(objects)
foreach(name IN LISTS kernels ITEMS probe)
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_custom_command(OUTPUT "${stem}.o" "${stem}.remarks"
    COMMAND ${hipcc} -std=c++17 -fPIC -fvisibility=hidden ${options} ${warnings}
            "-I${BRAGGBENCH_ROOT}" -idirafter "${Random123_INCLUDE_DIR}"
            -Rpass-analysis=kernel-resource-usage -MD -MF "${stem}.d"
            -c "${CMAKE_CURRENT_SOURCE_DIR}/${name}.hip" -o "${stem}.o"
            2> "${stem}.remarks" || ! cat "${stem}.remarks"
    DEPENDS ${name}.hip
    DEPFILE "${stem}.d"
    COMMENT "Building HIP object ${name}.o"
    VERBATIM)
  list(APPEND objects "${stem}.o")
endforeach()

braggbench_add_port(hip LANGUAGE HIP COMPILER "${compiler}" OPTIONS ${options}
  SOURCES ${host_sources} ${objects} KERNELS ${kernels})
target_compile_definitions(braggbench-port-hip PRIVATE __HIP_PLATFORM_AMD__)
target_include_directories(braggbench-port-hip SYSTEM PRIVATE "${amdhip_INCLUDE_DIR}")
target_link_libraries(braggbench-port-hip PRIVATE "${amdhip_LIBRARY}")

# The target hip-resources writes <architecture>-resources.tsv into the build folder.
list(LENGTH CMAKE_HIP_ARCHITECTURES target_count)
if(target_count EQUAL 1)
  add_executable(resource-table EXCLUDE_FROM_ALL tools/resource_table.cpp)
  target_link_libraries(resource-table PRIVATE braggbench_port_gpu)
  set_target_properties(resource-table PROPERTIES CXX_STANDARD 17)
  list(TRANSFORM kernels APPEND .remarks OUTPUT_VARIABLE remarks)
  add_custom_target(hip-resources
    COMMAND resource-table ${remarks} > "${CMAKE_BINARY_DIR}/${CMAKE_HIP_ARCHITECTURES}-resources.tsv"
    VERBATIM)
  add_dependencies(hip-resources braggbench-port-hip)
endif()
