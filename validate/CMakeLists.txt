# validate/kernel.hpp declares the list of kernels, which kernels/ defines.
braggbench_add_folder(validate EXCEPT "^faults/"
  PUBLIC braggbench_api braggbench_datasets braggbench_kernels PRIVATE nlohmann_json::nlohmann_json)
