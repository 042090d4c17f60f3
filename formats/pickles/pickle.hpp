// Python's pickles, of protocols 0 to 5, read as data: a call is noted down, and never made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace braggbench {

struct PickledValue {
  enum class Kind { integer, text, bytes, sequence, name, call };

  Kind kind = Kind::integer;
  std::int64_t integer = 0;  // or a bool
  // Text is in UTF-8, and Python 2's strings are bytes. A name reads "module.name".
  std::string content = {};
  // A sequence's items. A call's name and arguments, then the state that it was given, if any.
  std::vector<std::size_t> parts = {};
};

// Values refer to each other by their position, and may do so in a circle.
struct Pickle {
  std::vector<PickledValue> values;
  std::size_t root = 0;
};

// Refuses other types than these, and a name that `is_expected` does not accept. The errors leave
// it to the caller to name the file.
Pickle read_pickle(std::string_view bytes, bool (*is_expected)(std::string_view name));

}  // namespace braggbench
