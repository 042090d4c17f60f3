add_library(braggbench_reports STATIC
  accuracy_plot.cpp
  baselines.cpp
  benchmark_json.cpp
  closing_screen.cpp
  comparison.cpp
  csv.cpp
  current_runs.cpp
  differences.cpp
  escape.cpp
  history.cpp
  history_folder.cpp
  history_plot.cpp
  history_section.cpp
  html.cpp
  junit.cpp
  machine_section.cpp
  markdown.cpp
  regression_text.cpp
  result_json.cpp
  result_reader.cpp
  revisions.cpp
  scaling_section.cpp
  study.cpp
  study_section.cpp
  table.cpp
  text.cpp
  time_interval.cpp
  time_section.cpp
  verdict_matrix.cpp
  verdict_section.cpp)
target_link_libraries(braggbench_reports PUBLIC braggbench_bench PRIVATE nlohmann_json::nlohmann_json)
braggbench_share(page page)
braggbench_share(schema schema)
add_subdirectory(viewer)
