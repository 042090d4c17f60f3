braggbench_add_folder(bench
  PUBLIC braggbench_validate PRIVATE benchmark::benchmark nlohmann_json::nlohmann_json)
