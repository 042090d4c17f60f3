# On NVIDIA's cards HIP is a set of headers over the CUDA runtime.
if(NOT EXISTS "${BRAGGBENCH_HIP_HEADERS}/hip/hip_runtime.h")
  message(FATAL_ERROR "BRAGGBENCH_HIP_HEADERS: ${BRAGGBENCH_HIP_HEADERS} has no hip/hip_runtime.h")
endif()
include(../../cmake/Cuda.cmake)

set(device_sources ${kernels} probe)
list(TRANSFORM device_sources APPEND .hip)
set_source_files_properties(${device_sources} PROPERTIES LANGUAGE CUDA)
braggbench_add_port(hip LANGUAGE CUDA OPTIONS ${BRAGGBENCH_NVCC_OPTIONS}
  SOURCES ${host_sources} ${device_sources} KERNELS ${kernels})
target_compile_definitions(braggbench-port-hip PRIVATE __HIP_PLATFORM_NVIDIA__)
target_include_directories(braggbench-port-hip SYSTEM PRIVATE "${BRAGGBENCH_HIP_HEADERS}")
target_link_libraries(braggbench-port-hip PRIVATE CUDA::cudart_static)
