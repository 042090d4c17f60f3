// Files that may be compressed with gzip or bzip2, whatever their names.
#pragma once

#include <string>

#include "support/files.hpp"

namespace braggbench {

// The content as it is, if it is not compressed.
std::string uncompressed(InputFile file);

}  // namespace braggbench
