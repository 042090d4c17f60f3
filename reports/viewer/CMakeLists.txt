target_sources(braggbench_reports PRIVATE
  ../current_runs.cpp
  ../markdown.cpp
  ../verdict_matrix.cpp)
