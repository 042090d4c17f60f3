braggbench_add_tests(datasets
  case_files.cpp
  flags.cpp
  image_files.cpp
  materials.cpp
  mtz.cpp
  sampling.cpp
  text_files.cpp)
