braggbench_add_folder(service
  PUBLIC braggbench_reports PRIVATE braggbench::httplib nlohmann_json::nlohmann_json)
target_compile_definitions(braggbench_service PRIVATE "BRAGGBENCH_VERSION=\"${PROJECT_VERSION}\"")
# cpp-httplib brings in a macro _res, which breaks Eigen.
set_source_files_properties(server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
braggbench_share(page service)
