// Elements and charges, from the symbols and atom names of coordinate files.
#pragma once

#include <string>
#include <string_view>

namespace braggbench {

struct Ion {
  int atomic_number = 0;  // 0 if it is unknown
  int charge = 0;

  auto operator<=>(const Ion&) const = default;
};

// Fe, FE, Fe3+, Fe+3, Cl- or S0+. A charge that is no whole number counts as 0.
Ion ion_of_symbol(std::string_view symbol);

// A label such as Fe or Fe3+.
std::string symbol_of(Ion ion);

// The PDB format puts a one-letter element in the second of a name's four columns. True if this
// name shows that its file does not.
bool starts_in_wrong_column(std::string_view four_columns);

// 0 where the name may mean two elements, as CA does in an unknown residue. With `is_aligned` the
// name has its four columns, which decide.
int element_from_name(std::string_view name, std::string_view residue, bool is_aligned);

}  // namespace braggbench
