#include "experiment/structure/dispersion.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "formats/text/text_table.hpp"
#include "support/files.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

// Between two rows, f' and log f'' are linear in the logarithm of the energy.
struct DispersionRow {
  double log_energy;
  double f_prime;
  double log_f_double_prime;
};

std::vector<std::vector<DispersionRow>> read_dispersion_table() {
  TextTable table(read_file(installation_root() / "share/braggbench/tables/dispersion.tsv"),
                  "Z, eV, f' and f''");
  std::vector<std::vector<DispersionRow>> by_element(kLastDispersiveElement + 1);
  for (auto row = table.next_row(4, 4); !row.empty(); row = table.next_row(4, 4))
    by_element.at(std::lround(row[0])).push_back({std::log(row[1]), row[2], std::log(row[3])});
  return by_element;
}

}  // namespace

std::complex<double> dispersion_of(int atomic_number, double energy_eV) {
  static const std::vector<std::vector<DispersionRow>> by_element = read_dispersion_table();
  const std::vector<DispersionRow>& rows = by_element.at(atomic_number);
  const double log_energy = std::log(energy_eV);
  const auto above = std::partition_point(rows.begin(), rows.end(), [&](const DispersionRow& row) {
    return row.log_energy <= log_energy;
  });
  if (above == rows.begin() || above == rows.end())
    reject("the table of f' and f'' has no element {} at {:g} eV", atomic_number, energy_eV);
  const DispersionRow& below = *(above - 1);
  const double share = (log_energy - below.log_energy) / (above->log_energy - below.log_energy);
  return {std::lerp(below.f_prime, above->f_prime, share),
          std::exp(std::lerp(below.log_f_double_prime, above->log_f_double_prime, share))};
}

}  // namespace braggbench
