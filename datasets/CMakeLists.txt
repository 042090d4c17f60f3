add_library(braggbench_datasets STATIC
  amplitudes.cpp
  case_file.cpp
  case_problems.cpp
  case_recipe.cpp
  detector_frame.cpp
  exposure.cpp
  files.cpp
  flags.cpp
  float_image.cpp
  hdf5.cpp
  hkl.cpp
  input_context.cpp
  input_error.cpp
  integer_images.cpp
  materials.cpp
  mosaic.cpp
  mtz.cpp
  nexus.cpp
  peer_faults.cpp
  recipe.cpp
  sensor.cpp
  smv.cpp
  sources.cpp
  step_grids.cpp
  text_table.cpp
  toml_section.cpp
  unit_cell.cpp)
target_link_libraries(braggbench_datasets
  PUBLIC braggbench_reference fmt::fmt
  PRIVATE braggbench::gemmi braggbench::xxhash HDF5::HDF5 PNG::PNG tomlplusplus::tomlplusplus)
braggbench_share(cases cases)
