#include "experiment/structure/hkl.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>
#include <sstream>

#include <fmt/format.h>

#include "formats/text/text_table.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

// A dump has one unused element more along each axis.
std::size_t dump_position(const StructureFactors& table, const Miller& index) {
  std::size_t position = 0;
  for (int axis = 0; axis < 3; ++axis) {
    position = position * (table.count[axis] + 1) + (index[axis] - table.first[axis]);
  }
  return position;
}

std::size_t dump_size(const StructureFactors& table) {
  return std::size_t{1} * (table.count[0] + 1) * (table.count[1] + 1) * (table.count[2] + 1);
}

}  // namespace

StructureFactors filled_box(const Miller& low, const Miller& high, double amplitude,
                            const std::string& source) {
  StructureFactors table{low, {}, {}};
  double size = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (high[axis] < low[axis]) reject("{}: the box of indices is empty", source);
    limits::require(std::max(-1.0 * low[axis], 1.0 * high[axis]), limits::kIndex,
                    source + ": an index");
    table.count[axis] = high[axis] - low[axis] + 1;
    size *= table.count[axis];
  }
  limits::require(size, limits::kAmplitudes, source + ": amplitudes in the box round its indices");
  table.amplitudes.assign(static_cast<std::size_t>(size), amplitude);
  return table;
}

StructureFactors tabulate(const std::vector<Reflection>& reflections, double default_amplitude,
                          const std::string& source) {
  Miller low = reflections.front().index;
  Miller high = low;
  for (const Reflection& reflection : reflections) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], reflection.index[axis]);
      high[axis] = std::max(high[axis], reflection.index[axis]);
    }
  }
  StructureFactors table = filled_box(low, high, default_amplitude, source);
  for (const auto& [index, amplitude] : reflections)
    table.amplitudes[table.position(index)] = amplitude;
  return table;
}

std::vector<Reflection> read_hkl(const InputFile& file) {
  std::vector<TableColumn> columns = index_columns();
  columns.push_back(
      {{"f", "fobs", "fo", "fp", "fmeas", "fcalc", "fc", "fmodel", "fhkl", "amplitude"}});
  TextTable table(file, "h k l F", columns, TextTable::RowStart::indices);
  constexpr std::size_t kShortRowBytes = 12;
  std::vector<Reflection> reflections;
  reflections.reserve(file.content.size() / kShortRowBytes);
  for (auto row = table.next_row(4, 4); !row.empty(); row = table.next_row(4, 4)) {
    Reflection reflection{{}, row[3]};
    for (int axis = 0; axis < 3; ++axis) {
      if (row[axis] != std::floor(row[axis])) table.reject_row("an index is not a whole number");
      if (std::abs(row[axis]) > limits::kIndex) {
        table.reject_row(fmt::format("an index is over the limit of {:.0f}", limits::kIndex));
      }
      reflection.index[axis] = static_cast<std::int32_t>(row[axis]);
    }
    reflections.push_back(reflection);
  }
  return reflections;
}

std::string encode_hkl(const StructureFactors& table) {
  std::string text;
  for_each_index(table, [&](const Miller& index) {
    fmt::format_to(std::back_inserter(text), "{} {} {} {}\n", index[0], index[1], index[2],
                   table.amplitudes[table.position(index)]);
  });
  return text;
}

StructureFactors read_dump(const InputFile& file) {
  const std::string name = file.path.string();
  const std::size_t header_end = file.content.find("\n\f");
  Miller low{};
  Miller high{};
  std::istringstream header(file.content.substr(0, std::min<std::size_t>(header_end, 100)));
  for (int axis = 0; axis < 3; ++axis) header >> low[axis] >> high[axis];
  if (header_end == std::string::npos || !header)
    reject("{} is not a dump of structure factors", name);

  const std::string_view bytes = std::string_view(file.content).substr(header_end + 2);
  double expected_bytes = sizeof(double);
  for (int axis = 0; axis < 3; ++axis) expected_bytes *= 2.0 + high[axis] - low[axis];
  if (static_cast<double>(bytes.size()) != expected_bytes) reject("{} has the wrong length", name);
  StructureFactors table = filled_box(low, high, 0, name);
  for_each_index(table, [&](const Miller& index) {
    double& amplitude = table.amplitudes[table.position(index)];
    std::memcpy(&amplitude, &bytes[dump_position(table, index) * sizeof(double)], sizeof amplitude);
    if (!(std::abs(amplitude) <= limits::kMagnitude)) reject("{} holds a NaN or infinity", name);
  });
  return table;
}

std::string encode_dump(const StructureFactors& table) {
  std::vector<double> padded(dump_size(table));
  for_each_index(table, [&](const Miller& index) {
    padded[dump_position(table, index)] = table.amplitudes[table.position(index)];
  });
  const auto last = [&](int axis) { return table.first[axis] + table.count[axis] - 1; };
  return fmt::format("{} {} {} {} {} {}\n\f", table.first[0], last(0), table.first[1], last(1),
                     table.first[2], last(2))
      .append(bytes_of(padded));
}

}  // namespace braggbench
