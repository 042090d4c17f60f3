// The pickles of cctbx's flex arrays in which DIALS keeps masks and maps. Nothing is executed.
#pragma once

#include <cstdint>
#include <vector>

#include "support/files.hpp"

namespace braggbench {

struct FlexArray {
  enum class Type { boolean, integer, real };

  Type type = Type::real;
  std::uint32_t slow_count = 0;
  std::uint32_t fast_count = 0;
  std::vector<double> values;  // row by row, all finite; true is 1
};

// The file holds one array of two axes, or a tuple or list of them. Anything else is an InputError
// that names the file and what it holds.
std::vector<FlexArray> read_flex_pickle(const InputFile& file);

}  // namespace braggbench
