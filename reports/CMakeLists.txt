add_library(braggbench_reports STATIC
  accuracy_plot.cpp
  baselines.cpp
  comparison.cpp
  differences.cpp
  history.cpp
  history_folder.cpp
  regression_text.cpp
  html.cpp
  junit.cpp
  result_json.cpp
  result_reader.cpp
  study.cpp
  study_section.cpp
  table.cpp
  text.cpp)
target_link_libraries(braggbench_reports PUBLIC braggbench_bench PRIVATE nlohmann_json::nlohmann_json)
braggbench_share(page page)
braggbench_share(schema schema)
add_subdirectory(viewer)
