// Text files, which are UTF-8 with any line ending.
#pragma once

#include <string>

#include "support/files.hpp"

namespace braggbench {

// With "\n" for each line ending, and no byte-order mark. Other bytes stay as they are, and so do
// fixed columns. A file that is not text is refused.
std::string plain_lines(const InputFile& file);

// The same as valid UTF-8. A stray byte becomes U+FFFD, which no reader takes for part of a number.
std::string plain_text(const InputFile& file);

}  // namespace braggbench
