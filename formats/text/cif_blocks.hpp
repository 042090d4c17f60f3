// gemmi's CIF parser, apart from the rest because Clang can compile it only as C++17.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace braggbench {

// Tags are in lower case, with '_' for '.', so that mmCIF and core CIF spell them alike.
struct CifBlock {
  std::map<std::string, std::vector<std::string>> columns;  // unquoted; empty for ? and .
  std::string last_tag;
};

// A syntax error is a std::exception, as in gemmi.
std::vector<CifBlock> parse_cif(const std::string& text, const std::string& file_name);

}  // namespace braggbench
