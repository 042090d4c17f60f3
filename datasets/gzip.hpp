// Files that may be gzipped, whatever their names.
#pragma once

#include <string>

#include "datasets/files.hpp"

namespace braggbench {

// The content as it is, if it is not gzipped.
std::string uncompressed(const InputFile& file);

}  // namespace braggbench
