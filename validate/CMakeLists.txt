add_library(braggbench_validate STATIC
  child_process.cpp
  diagnosis/difference_image.cpp
  diagnosis/evidence.cpp
  diagnosis/patterns.cpp
  diagnosis/reproducer.cpp
  diagnosis/shrink.cpp
  diagnosis/simplify_frames.cpp
  diagnosis/simplify_grids.cpp
  diagnosis/simplify_images.cpp
  diagnosis/simplify_sums.cpp
  direct_sum_solver.cpp
  frame_analysis.cpp
  frame_oracles.cpp
  gemmi_port.cpp
  image_pipeline.cpp
  judge.cpp
  kernels.cpp
  landmarks.cpp
  least_work.cpp
  map_oracles.cpp
  map_pipeline.cpp
  port_library.cpp
  port_probe.cpp
  port_session.cpp
  port_validation.cpp
  reference_port.cpp
  stored_outputs.cpp
  tightness.cpp
  trial.cpp
  working_port.cpp)
target_link_libraries(braggbench_validate
  PUBLIC braggbench_datasets Threads::Threads
  PRIVATE braggbench_port_common braggbench::gemmi ${CMAKE_DL_LIBS})
add_subdirectory(faults)
