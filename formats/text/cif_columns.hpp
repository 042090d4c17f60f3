// The tables in the text of a CBF file. It needs much less than a parser of all CIF.
#pragma once

#include <map>
#include <string_view>
#include <vector>

namespace braggbench {

// The values of each tag, such as "_array_data.array_id". They point into the text.
using CifColumns = std::map<std::string_view, std::vector<std::string_view>>;

CifColumns cif_columns(std::string_view text);

}  // namespace braggbench
