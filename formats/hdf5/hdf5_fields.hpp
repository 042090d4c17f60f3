// The members of structs as HDF5 datasets. FieldWriter and FieldReader have the same functions, so
// that one description of a struct serves both ways.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "formats/hdf5/hdf5.hpp"

namespace braggbench::hdf5 {

// A number, or nested arrays of numbers.
template <class T>
struct Numbers {
  using Number = T;
  static Shape shape() { return {}; }
};

// The shape of a list of T.
template <class T>
Shape list_shape(std::uint64_t length) {
  Shape shape = Numbers<T>::shape();
  shape.insert(shape.begin(), length);
  return shape;
}

template <class T, std::size_t kLength>
struct Numbers<T[kLength]> : Numbers<T> {
  static Shape shape() { return list_shape<T>(kLength); }
};

template <class T, std::size_t kLength>
struct Numbers<std::array<T, kLength>> : Numbers<T[kLength]> {};

template <class T>
auto* numbers_in(T* values) {
  return reinterpret_cast<typename Numbers<T>::Number*>(values);
}

// A list of structs is a group with a dataset for each member.
template <class Row, class Member>
struct Column {
  using Storage = std::array<Member, 1>;  // unlike a C array, it can be kept in a vector
  const char* name;
  Member Row::*member;
};

template <class Row, class Member>
Column<Row, Member> column(const char* name, Member Row::*member) {
  return {name, member};
}

// One dataset. Its values last only during the call that it is given to.
struct Field {
  std::string path;  // such as crystal/tables/0/amplitudes
  Shape shape;
  std::variant<const double*, const std::uint8_t*, const std::int32_t*, const std::uint32_t*,
               const std::uint64_t*>
      values;

  [[nodiscard]] std::string_view numpy_type() const;
  [[nodiscard]] std::span<const std::byte> bytes() const;
};

using FieldSink = std::function<void(const Field&)>;

// It writes each field below that group.
FieldSink sink_into(const Node& group);

class FieldWriter {
 public:
  explicit FieldWriter(FieldSink sink, std::string path = {})
      : sink_(std::move(sink)), path_(std::move(path)) {}

  [[nodiscard]] FieldWriter group(const std::string& name) const {
    return FieldWriter(sink_, path_ + name + "/");
  }

  template <class T>
  void field(const char* name, T& value) const {
    sink_({path_ + name, Numbers<T>::shape(), numbers_in(&value)});
  }
  void limit(const char* name, double& value) const { field(name, value); }

  template <class T>
  void list(const char* name, std::vector<T>& values) const {
    sink_({path_ + name, list_shape<T>(values.size()), numbers_in(values.data())});
  }

  template <class Row, class... Members>
  void table(const char* name, std::vector<Row>& rows, Column<Row, Members>... columns) const {
    const FieldWriter table = group(name);
    (table.write_column(rows, columns), ...);
  }

  // Groups named 0, 1, ..., each given to describe(group, item).
  template <class Item, class Describe>
  void groups(const char* name, std::vector<Item>& items, Describe describe) const {
    const FieldWriter all = group(name);
    for (std::size_t n = 0; n < items.size(); ++n) describe(all.group(std::to_string(n)), items[n]);
  }

 private:
  template <class Row, class Member>
  void write_column(const std::vector<Row>& rows, Column<Row, Member> column) const {
    std::vector<typename Column<Row, Member>::Storage> values(rows.size());
    for (std::size_t n = 0; n < rows.size(); ++n)
      std::memcpy(&values[n], &(rows[n].*column.member), sizeof(Member));
    sink_({path_ + column.name, list_shape<Member>(rows.size()), numbers_in(values.data())});
  }

  FieldSink sink_;
  std::string path_;
};

// What is missing, has another shape, is not a number or does not fit its type is an InputError.
class FieldReader {
 public:
  explicit FieldReader(Handle file, std::string path = "/")
      : file_(std::move(file)), path_(std::move(path)) {}

  [[nodiscard]] FieldReader group(const std::string& name) const {
    return FieldReader(file_, path_ + name + "/");
  }
  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] std::string text(const char* name) const;

  template <class T>
  void field(const char* name, T& value) const {
    read(name, Numbers<T>::shape(), numbers_in(&value));
  }
  // A number that is infinite where there is no limit.
  void limit(const char* name, double& value) const { read(name, {}, &value, Infinity::allowed); }

  template <class T>
  void list(const char* name, std::vector<T>& values) const {
    values.resize(length_of(name, sizeof(T)));
    read(name, list_shape<T>(values.size()), numbers_in(values.data()));
  }

  template <class Row, class... Members>
  void table(const char* name, std::vector<Row>& rows, Column<Row, Members>... columns) const {
    const FieldReader table = group(name);
    rows.resize(table.length_of(std::array{columns.name...}.front(), sizeof(Row)));
    (table.read_column(rows, columns), ...);
  }

  template <class Item, class Describe>
  void groups(const char* name, std::vector<Item>& items, Describe describe) const {
    const FieldReader all = group(name);
    for (std::size_t n = 0; all.has(std::to_string(n)); ++n)
      describe(all.group(std::to_string(n)), items.emplace_back());
  }

  // A dataset of any shape and type of number, in which NaN is allowed.
  struct AnyNumbers {
    std::vector<double> values;
    bool is_float32 = false;
  };
  [[nodiscard]] AnyNumbers any_numbers(const std::string& name) const;

 private:
  enum class Infinity : std::uint8_t { refused, allowed };

  template <class Row, class Member>
  void read_column(std::vector<Row>& rows, Column<Row, Member> column) const {
    std::vector<typename Column<Row, Member>::Storage> values(rows.size());
    read(column.name, list_shape<Member>(rows.size()), numbers_in(values.data()));
    for (std::size_t n = 0; n < rows.size(); ++n)
      std::memcpy(&(rows[n].*column.member), &values[n], sizeof(Member));
  }

  [[nodiscard]] Handle open(const std::string& name) const;
  [[nodiscard]] std::uint64_t length_of(const char* name, std::size_t row_bytes) const;
  template <class Number>
  void read(const std::string& name, const Shape& shape, Number* numbers,
            Infinity infinity = Infinity::refused) const;

  Handle file_;
  std::string path_;
};

}  // namespace braggbench::hdf5
