// NumPy's .npy files of numbers.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace braggbench {

struct NpyArray {
  std::vector<std::uint64_t> shape;  // a complex number adds a last axis of 2
  std::vector<double> values;        // with the last axis fastest
  bool is_float32 = false;
};

inline bool is_npy(std::string_view content) { return content.starts_with("\x93NUMPY"); }

// Takes integers, and real or complex numbers of single or double precision, in either order of
// bytes and of axes.
NpyArray read_npy(const InputFile& file);

}  // namespace braggbench
