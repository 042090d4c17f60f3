// Hands the library's vectors to NumPy without a copy.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

namespace braggbench::python {

namespace nb = nanobind;

using Array = nb::ndarray<nb::numpy>;
template <class Number, class... Constraints>
using InputArray = nb::ndarray<const Number, nb::c_contig, nb::device::cpu, Constraints...>;

template <class Owner>
nb::capsule keeping(Owner owner) {
  return {new Owner(std::move(owner)),
          [](void* kept) noexcept { delete static_cast<Owner*>(kept); }};
}

// Each row, which may be a struct of such numbers, becomes a row of the array.
template <class Number, class Row>
Array table_of(std::vector<Row> rows) {
  void* const first = rows.data();
  const std::size_t count = rows.size();
  return {first,
          {count, sizeof(Row) / sizeof(Number)},
          keeping(std::move(rows)),
          {},
          nb::dtype<Number>()};
}

// Returns work(), during which other Python threads may run.
template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

// File names within a message need not be UTF-8.
inline nb::str text_of(const std::string& message) {
  return nb::steal<nb::str>(PyUnicode_DecodeFSDefault(message.c_str()));
}

}  // namespace braggbench::python
