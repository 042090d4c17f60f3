// DIALS's reflection tables, which are MessagePack: a raw little-endian array for each column.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"
#include "support/input_error.hpp"

namespace braggbench {

namespace refl {

inline constexpr std::uint64_t kPredicted = 1;
inline constexpr std::uint64_t kIndexed = 4;
inline constexpr std::uint64_t kUsedInRefinement = 8;
inline constexpr std::uint64_t kStrong = 32;
inline constexpr std::uint64_t kSummed = 256;

using Triple = std::array<double, 3>;
using Index = std::array<std::int32_t, 3>;
using Box = std::array<std::int32_t, 6>;  // x0, x1, y0, y1, z0, z1; the ends are not in it

inline std::string_view type_of(bool /*value*/) { return "bool"; }
inline std::string_view type_of(std::int32_t /*value*/) { return "int"; }
inline std::string_view type_of(std::uint64_t /*value*/) { return "std::size_t"; }
inline std::string_view type_of(double /*value*/) { return "double"; }
inline std::string_view type_of(const Triple& /*value*/) { return "vec3<double>"; }
inline std::string_view type_of(const Box& /*value*/) { return "int6"; }
inline std::string_view type_of(const Index& /*value*/) { return "cctbx::miller::index<>"; }

}  // namespace refl

struct ReflTable {
  struct Column {
    std::string type;
    std::string bytes;
  };

  // It is made if it is missing, with zeros.
  template <class T>
  Column& column_of(const std::string& name) {
    Column& column = columns[name];
    if (column.type != refl::type_of(T{})) column = {std::string(refl::type_of(T{})), {}};
    column.bytes.resize(row_count * sizeof(T));
    return column;
  }

  template <class T>
  void set(const std::string& name, std::uint64_t row, const T& value) {
    std::memcpy(&column_of<T>(name).bytes.at(row * sizeof value), &value, sizeof value);
  }

  template <class T>
  [[nodiscard]] std::vector<T> values(const std::string& name) const {
    const auto found = columns.find(name);
    if (found == columns.end() || found->second.type != refl::type_of(T{}))
      reject("{} has no column {} of the type {}", source, name, refl::type_of(T{}));
    std::vector<T> all(row_count);
    found->second.bytes.copy(reinterpret_cast<char*>(all.data()), all.size() * sizeof(T));
    return all;
  }

  // Adds rows of a table. A column that only one of the two has gets zeros.
  void append(const ReflTable& other, std::span<const std::uint64_t> rows);
  void append(const ReflTable& other);

  std::string source;  // for messages
  int version = 1;     // which tells the form of the shoeboxes
  std::uint64_t row_count = 0;
  std::map<std::int32_t, std::string> identifiers;  // by the column `id`
  std::map<std::string, Column> columns;
  // Shoeboxes differ in size: where each starts in its column, and where the last ends.
  std::vector<std::size_t> shoebox_starts;
};

// Columns of types that DIALS's own programs do not write for spots are left out.
ReflTable read_refl(const InputFile& file);
// It frees each column as it goes, so the two forms are never both in memory.
std::string encode_refl(ReflTable table);

}  // namespace braggbench
