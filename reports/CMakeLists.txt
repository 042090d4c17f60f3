braggbench_add_folder(reports
  PUBLIC braggbench_bench PRIVATE braggbench::utfcpp nlohmann_json::nlohmann_json)
braggbench_share(page page)
braggbench_share(schema schema)
