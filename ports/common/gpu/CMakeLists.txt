add_library(braggbench_port_gpu STATIC EXCLUDE_FROM_ALL
  context.cpp
  frame_stream.cpp
  function_name.cpp
  queued_context.cpp
  vendor_fft.cpp)
target_link_libraries(braggbench_port_gpu PUBLIC braggbench_port_common PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(braggbench_port_gpu PROPERTIES CXX_STANDARD 17)
