// Tables of h, k, l and a complex F.
#pragma once

#include <complex>
#include <filesystem>
#include <vector>

#include "formats/text/text_table.hpp"
#include "model/direct_sum.hpp"

namespace braggbench::test {

struct FactorRow {
  FractionalIndex index;
  std::complex<double> factor;
};

inline std::vector<FactorRow> read_factor_table(const std::filesystem::path& path) {
  const InputFile file = read_file(path);
  TextTable table(file, "h k l re im");
  std::vector<FactorRow> rows;
  for (auto row = table.next_row(5, 5); !row.empty(); row = table.next_row(5, 5)) {
    rows.push_back({{row[0], row[1], row[2]}, {row[3], row[4]}});
  }
  return rows;
}

}  // namespace braggbench::test
