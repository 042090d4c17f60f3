// gemmi's CIF parser, apart from the rest because Clang can compile it only as C++17.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <gemmi/model.hpp>

namespace braggbench {

struct MmcifModel {
  gemmi::Structure structure;
  std::size_t missing_occupancies = 0;  // taken as 1
  std::size_t missing_b_factors = 0;    // taken as 0
  std::vector<std::string> ignored_tensor_tags;
};

bool is_mmcif(const std::string& content);

// Throws std::exception, as gemmi does.
MmcifModel parse_mmcif(const std::string& content, const std::string& name);

}  // namespace braggbench
