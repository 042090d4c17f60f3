// Text as any editor or system saves it, brought into one form.
#pragma once

#include <string>
#include <string_view>

namespace braggbench {

// With "\n" for each line ending, and no byte-order mark. UTF-16 with its mark, as Windows writes
// it, becomes UTF-8. Other bytes stay as they are, and so do fixed columns.
std::string plain_lines(std::string_view bytes);

// The same as valid UTF-8: any byte that is not part of that is taken as Latin-1.
std::string plain_text(std::string_view bytes);

}  // namespace braggbench
