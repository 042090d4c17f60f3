// Pickles of flex arrays, written as Python would.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "formats/pickles/flex_pickle.hpp"

namespace braggbench::test {

inline std::string flex_number(bool is_negative, const std::string& digits) {
  return static_cast<char>(digits.empty() ? 0 : (is_negative ? 129 : 1) + digits.size()) + digits;
}

inline std::string flex_integer(std::int64_t value) {
  std::string digits;
  for (std::int64_t rest = std::abs(value); rest > 0; rest /= 256)
    digits += static_cast<char>(rest % 256);
  return flex_number(value < 0, digits);
}

inline std::string flex_real(double value) {
  int exponent = 0;
  std::string digits;
  for (double rest = std::frexp(std::abs(value), &exponent); rest > 0;) {
    double digit = 0;
    rest = std::modf(256 * rest, &digit);
    digits += static_cast<char>(static_cast<int>(digit));
  }
  return flex_number(value < 0, digits) + (digits.empty() ? "" : flex_integer(exponent));
}

// A tuple, in Python 2's protocol 0.
inline std::string pickle_of(const std::vector<FlexArray>& arrays) {
  using Type = FlexArray::Type;
  std::string pickle = "(";
  for (const FlexArray& array : arrays) {
    std::string elements = flex_integer(std::ssize(array.values));
    for (const double value : array.values) {
      elements += array.type == Type::boolean   ? std::string(value != 0 ? "1" : "0")
                  : array.type == Type::integer ? flex_integer(std::llround(value))
                                                : flex_real(value);
    }
    pickle += fmt::format(
        "cscitbx_array_family_flex_ext\n{0}\n(tR(cscitbx_array_family_flex_ext\ngrid\n"
        "((I0\nI0\nt(L{1}L\nL{2}L\ntI01\ntR(I{1}\nI{2}\ntbS'",
        array.type == Type::boolean   ? "bool"
        : array.type == Type::integer ? "int"
                                      : "double",
        array.slow_count, array.fast_count);
    for (const unsigned char byte : elements) pickle += fmt::format("\\x{:02x}", byte);
    pickle += "'\ntb";
  }
  return pickle + "t.";
}

// Each holds twice the same flex.int of one row, (10, -200).
inline std::vector<std::string> pickles_of_each_protocol() {
  using namespace std::string_literals;
  const std::string flex = "cscitbx_array_family_flex_ext\n";
  const std::string elements = "\x02\x02\x02\n\x82\xc8";
  const std::string grid = "K\0K\0\x86K\x01M\x02\0\x86\x88\x87RK\x01K\x02\x86"s + "b";
  return {
      // Python 2
      "(" + flex + "int\n(tRp1\n(" + flex +
          "grid\n((I0\nI0\nt(I1\nI2\ntI01\ntRS'\\x02\\x02\\x02\\n\\x82\\xc8'\ntbg1\nt.",
      "](" + flex + "int\n)Rq\x01(" + flex +
          "grid\n((K\0K\0t(\x8a\x01\x01J\x02\0\0\0tI01\ntRU\x06"s + elements + "tbh\x01" + "e.",
      // Python 3
      "(l" + flex + "int\n(tRp1\n(" + flex + "grid\n((I0\nI0\nt(I1\nI2\ntI01\ntRc_codecs\n" +
          "encode\n(V\x02\x02\x02\\u000a\x82\xc8\nVlatin1\ntRtbag1\na.",
      "\x80\x02" + flex + "int\n)Rq\x01" + flex + "grid\n" + grid +
          "c_codecs\nencode\nX\x08\0\0\0\x02\x02\x02\n\xc2\x82\xc3\x88X\x06\0\0\0latin1\x86R\x86"s +
          "bh\x01\x86.",
      "\x80\x03" + flex + "int\n)Rr\0\x01\0\0"s + flex + "grid\n" + grid + "B\x06\0\0\0"s +
          elements + "\x86" + "bj\0\x01\0\0\x86."s,
      "\x80\x05\x95\x53\0\0\0\0\0\0\0\x8c\x1cscitbx_array_family_flex_ext\x94\x8c\x03int\x93)R\x94"
      "h\0\x8c\x04grid\x93"s +
          grid + "C\x06" + elements + "\x86" + "bh\x01\x86."};
}

}  // namespace braggbench::test
