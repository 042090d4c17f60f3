// One seeded change to a file: to its bytes, or to a number, which leaves its syntax whole.
#pragma once

#include <algorithm>
#include <string>

#include "datasets/draws.hpp"

namespace braggbench::test {

inline std::string damaged(std::string bytes, random::Draws& draws) {
  const std::size_t place = draws.integer(0, bytes.size());
  const std::size_t length = draws.count(20);
  const std::size_t number = std::min(bytes.find_first_of("0123456789", place), bytes.size());
  const std::size_t digits = bytes.find_first_not_of("0123456789.", number) - number;
  switch (draws.integer(0, 7)) {
    case 0: return bytes.substr(0, place);
    case 1: return bytes.erase(place, length);
    case 2: return bytes.insert(place, bytes.substr(place, length));
    case 3: return bytes.replace(place, 1, 1, static_cast<char>(draws.integer(0, 255)));
    case 4: return bytes.insert(number, draws.one_of({"-", "0,", "\n", "\"", "!"}));
    default:
      return bytes.replace(number, digits,
                           draws.one_of({"0", "-1", "2", "0.5", "1e30", "1e-300", "2147483647",
                                         "9999999999", "nan", "null", "[]", "{}", "\"\""}));
  }
}

}  // namespace braggbench::test
