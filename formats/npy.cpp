#include "formats/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <regex>
#include <string>

#include "support/input_error.hpp"

namespace braggbench {
namespace {

template <class Number>
double number_at(const char* bytes, bool is_big_endian) {
  std::array<char, sizeof(Number)> own{};
  std::copy_n(bytes, own.size(), own.begin());
  if (is_big_endian) std::reverse(own.begin(), own.end());
  return static_cast<double>(std::bit_cast<Number>(own));
}

struct NumberType {
  double (*read)(const char* bytes, bool is_big_endian);
  std::size_t size_bytes;
  std::size_t parts;  // 2 if it is complex
};

template <class Number>
NumberType number_type(std::size_t parts = 1) {
  return {number_at<Number>, sizeof(Number), parts};
}

// The header is a Python dictionary, which NumPy always writes in this form.
struct NpyHeader {
  explicit NpyHeader(const InputFile& file) {
    static const std::map<std::string, NumberType> types{
        {"f8", number_type<double>()},       {"f4", number_type<float>()},
        {"c16", number_type<double>(2)},     {"c8", number_type<float>(2)},
        {"i8", number_type<std::int64_t>()}, {"u8", number_type<std::uint64_t>()},
        {"i4", number_type<std::int32_t>()}, {"u4", number_type<std::uint32_t>()},
        {"i2", number_type<std::int16_t>()}, {"u2", number_type<std::uint16_t>()},
        {"i1", number_type<std::int8_t>()},  {"u1", number_type<std::uint8_t>()}};
    static const std::regex form(
        R"(\{ ?'descr': ?'([<>|])(\w+)', ?'fortran_order': ?(True|False), ?'shape': ?\(([\d, ]*)\)[, ]*\} *\n)");
    constexpr std::size_t kLongestHeader = 1024;
    const std::string start = file.content.substr(0, kLongestHeader);
    std::smatch found;
    if (!std::regex_search(start, found, form) || !types.contains(found[2])) {
      reject("{} is damaged, or is no array of integers, float32, float64 or complex numbers",
             file.path.string());
    }
    type = types.at(found[2]);
    is_float32 = found[2] == "f4" || found[2] == "c8";
    is_big_endian = found[1] == ">";
    is_first_axis_fastest = found[3] == "True";
    size_bytes = found.position() + found.length();
    const std::regex number(R"(\d{1,15})");
    for (std::sregex_iterator at(found[4].first, found[4].second, number), end; at != end; ++at)
      shape.push_back(std::stoull(at->str()));
  }

  NumberType type{};
  bool is_float32;
  bool is_big_endian;
  bool is_first_axis_fastest;
  std::size_t size_bytes;
  std::vector<std::uint64_t> shape;
};

// From an element's place with the last axis fastest, to that with the first fastest.
std::uint64_t transposed_place(std::uint64_t place, const std::vector<std::uint64_t>& shape) {
  std::uint64_t transposed = 0;
  for (std::size_t axis = shape.size(); axis-- > 0; place /= shape[axis])
    transposed = transposed * shape[axis] + place % shape[axis];
  return transposed;
}

}  // namespace

NpyArray read_npy(const InputFile& file) {
  const NpyHeader header(file);
  const auto [read, part_bytes, parts] = header.type;
  const std::string_view data = std::string_view(file.content).substr(header.size_bytes);
  auto needed_bytes = static_cast<double>(parts * part_bytes);
  for (const std::uint64_t length : header.shape) needed_bytes *= static_cast<double>(length);
  if (needed_bytes != static_cast<double>(data.size())) {
    reject("{} has {} bytes of data, but its shape needs {:.0f}", file.path.string(), data.size(),
           needed_bytes);
  }

  NpyArray array{header.shape, std::vector<double>(data.size() / part_bytes), header.is_float32};
  for (std::uint64_t n = 0; n < array.values.size(); ++n) {
    const std::uint64_t place =
        header.is_first_axis_fastest ? transposed_place(n / parts, header.shape) : n / parts;
    array.values[n] = read(&data[(place * parts + n % parts) * part_bytes], header.is_big_endian);
  }
  if (parts > 1) array.shape.push_back(parts);
  return array;
}

}  // namespace braggbench
