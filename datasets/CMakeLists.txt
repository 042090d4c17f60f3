add_library(braggbench_datasets STATIC
  amplitudes.cpp
  atomic_model.cpp
  byte_offset.cpp
  case_file.cpp
  case_problems.cpp
  case_recipe.cpp
  cbf.cpp
  cbf_arrays.cpp
  cbflib.cpp
  cif_columns.cpp
  coordinate_file.cpp
  decompression.cpp
  detector_frame.cpp
  direct_sum_case.cpp
  direct_sum_recipe.cpp
  distortion_tiles.cpp
  exposure.cpp
  expt_detector.cpp
  expt_distortion.cpp
  expt_file.cpp
  expt_imageset.cpp
  expt_panel.cpp
  expt_scan.cpp
  files.cpp
  flags.cpp
  flex_pickle.cpp
  float_image.cpp
  form_factors.cpp
  frame_case.cpp
  frame_file.cpp
  frame_picture.cpp
  frame_recipe.cpp
  frame_source.cpp
  generated_frames.cpp
  generated_spots.cpp
  hall_symbol.cpp
  hdf5.cpp
  hdf5_contents.cpp
  hdf5_crash.cpp
  hdf5_fields.cpp
  hdf5_pieces.cpp
  hdf5_pixels.cpp
  hkl.cpp
  host_memory.cpp
  input_context.cpp
  input_error.cpp
  integer_images.cpp
  json_node.cpp
  lz4_chunks.cpp
  map_case.cpp
  map_file.cpp
  map_geometry.cpp
  map_picture.cpp
  materials.cpp
  measured_case.cpp
  mmcif.cpp
  mosaic.cpp
  mosaic_blocks.cpp
  mtz.cpp
  nexus.cpp
  nexus_frames.cpp
  nexus_groups.cpp
  other_work.cpp
  panel_places.cpp
  peer_faults.cpp
  pickle.cpp
  pixel_corrections.cpp
  png.cpp
  prediction.cpp
  problem_data.cpp
  problem_file.cpp
  problem_inputs.cpp
  problem_rules.cpp
  random/background.cpp
  random/cases.cpp
  random/direct_sum.cpp
  random/experiment.cpp
  random/frames.cpp
  random/noise.cpp
  random/reciprocal_map.cpp
  random/simulation.cpp
  recipe.cpp
  recorded_frames.cpp
  recording.cpp
  refl_file.cpp
  reflection_table.cpp
  rocking_profiles.cpp
  rocking_width.cpp
  sensor.cpp
  shadows/arms.cpp
  shadows/dark_tiles.cpp
  shadows/ring_background.cpp
  shadows/shadows.cpp
  shadows/tiles.cpp
  siblings.cpp
  smv.cpp
  sources.cpp
  space_group.cpp
  spot_widths.cpp
  staged_hdf5.cpp
  step_grids.cpp
  structure_factor_files.cpp
  sweep.cpp
  sweep_file.cpp
  text_encoding.cpp
  text_rows.cpp
  text_table.cpp
  toml_section.cpp
  unfinished_files.cpp
  unit_cell.cpp
  unmerged_mtz.cpp
  written_list.cpp)
target_link_libraries(braggbench_datasets
  PUBLIC braggbench_reference fmt::fmt Threads::Threads
  PRIVATE braggbench::cbf braggbench::gemmi braggbench::lz4 braggbench::msgpack braggbench::xxhash
          BZip2::BZip2 HDF5::HDF5 nlohmann_json::nlohmann_json PNG::PNG
          tomlplusplus::tomlplusplus ZLIB::ZLIB)
# gemmi's parsers take a minute to optimise fully, for no gain that matters.
set_source_files_properties(coordinate_file.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(mmcif.cpp PROPERTIES COMPILE_OPTIONS "-O1;-std=c++17")
set_source_files_properties(refl_file.cpp PROPERTIES COMPILE_DEFINITIONS MSGPACK_NO_BOOST)
# It must be the first to include gemmi's MTZ header, to switch the writer on.
set_source_files_properties(structure_factor_files.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
braggbench_share(cases cases)
add_subdirectory(campaign)
