#include "experiment/structure/element_names.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>
#include <gemmi/elem.hpp>
#include <gemmi/resinfo.hpp>

namespace braggbench {
namespace {

bool is_letter(unsigned char letter) { return std::isalpha(letter) != 0; }

bool is_small(unsigned char letter) { return std::islower(letter) != 0; }

// The first run of letters.
std::string_view letters_of(std::string_view text) {
  const auto* first = std::find_if(text.begin(), text.end(), is_letter);
  return {first, std::find_if_not(first, text.end(), is_letter)};
}

int element_of(std::string_view letters) {
  if (letters.empty() || letters.size() > 2) return 0;
  return gemmi::Element(std::string(letters)).atomic_number();
}

bool is_standard_residue(std::string_view residue) {
  const gemmi::ResidueInfo known = gemmi::find_tabulated_residue(std::string(residue));
  return known.is_water() ||
         (known.is_standard() && (known.is_amino_acid() || known.is_nucleic_acid()));
}

}  // namespace

Ion ion_of_symbol(std::string_view symbol) {
  const std::string_view letters = letters_of(symbol);
  if (!symbol.starts_with(letters)) return {};
  const std::string_view charge = symbol.substr(letters.size());
  Ion ion{element_of(letters), 0};
  const std::size_t sign = charge.find_first_of("+-");
  if (sign == std::string_view::npos || charge.size() > 2) return ion;
  const int size = charge.size() == 1 ? 1 : charge[1 - sign] - '0';
  if (size >= 0 && size <= 9) ion.charge = charge[sign] == '+' ? size : -size;
  return ion;
}

std::string symbol_of(Ion ion) {
  std::string element = gemmi::Element(ion.atomic_number).name();
  if (ion.charge == 0) return element;
  return fmt::format("{}{}{}", element, std::abs(ion.charge), ion.charge > 0 ? '+' : '-');
}

bool starts_in_wrong_column(std::string_view four_columns) {
  const std::string_view letters = letters_of(four_columns);
  return is_letter(four_columns.front()) && four_columns.back() == ' ' &&
         (letters.size() == 1 || element_of(letters.substr(0, 2)) == 0);
}

int element_from_name(std::string_view name, std::string_view residue, bool is_aligned) {
  const std::string_view letters = letters_of(name);
  if (letters.size() < 2) return element_of(letters);
  const bool is_lone_ion = letters == letters_of(residue) &&
                           residue.find_first_of("0123456789") == std::string_view::npos;
  if (is_lone_ion) return element_of(letters);
  if (letters == "Wat") return element_of("O");  // as mineralogists label water

  const int first = element_of(letters.substr(0, 1));
  const int pair = element_of(letters.substr(0, 2));
  const auto is_in = [](int element, std::initializer_list<int> elements) {
    return std::find(elements.begin(), elements.end(), element) != elements.end();
  };
  const bool may_be_organic = is_in(first, {1, 6, 7, 8, 15, 16});
  if (pair == 0) return may_be_organic || first == 9 ? first : 0;
  const bool pair_is_likelier = !may_be_organic || is_in(pair, {14, 17, 34}) ||  // Si, Cl, Se
                                is_small(letters[1]);
  if (!pair_is_likelier && is_standard_residue(residue)) return first;
  const bool ends_after_pair =
      letters.size() == 2 || (is_small(letters[1]) && !is_small(letters[2]));  // FeM1
  if (!is_aligned) return pair_is_likelier && ends_after_pair ? pair : 0;
  if (!is_letter(name.front())) {  // the columns say one letter
    if (!pair_is_likelier) return first;
    return first == 0 ? pair : 0;
  }
  const bool fills_its_columns = name.back() != ' ';  // as HG11 does
  return fills_its_columns && !pair_is_likelier ? first : pair;
}

}  // namespace braggbench
