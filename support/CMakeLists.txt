braggbench_add_folder(support
  PUBLIC braggbench_reference fmt::fmt Threads::Threads PRIVATE braggbench::xxhash ${CMAKE_DL_LIBS})
