add_library(braggbench_reference STATIC
  background.cpp
  crystal.cpp
  direct_sum.cpp
  experiment.cpp
  fft.cpp
  integration.cpp
  masked_frame.cpp
  neighbourhoods.cpp
  noise.cpp
  point_tree.cpp
  profiles.cpp
  reciprocal_map.cpp
  signal_masks.cpp
  simulation.cpp
  spot_finding.cpp
  stacks.cpp
  summation.cpp
  territories.cpp)
target_link_libraries(braggbench_reference
  PUBLIC braggbench_settings Eigen3::Eigen braggbench::Random123)
# Without fused multiply-adds, problems and expected values are the same on every processor.
target_compile_options(braggbench_reference PUBLIC -ffp-contract=off)
