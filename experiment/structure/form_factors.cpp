#include "experiment/structure/form_factors.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include <gemmi/it92.hpp>

#include "experiment/structure/dispersion.hpp"
#include "experiment/structure/element_names.hpp"
#include "formats/text/text_table.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

using Coefficients = std::array<double, 9>;
using AnomalousTerms = std::map<int, std::complex<double>>;  // by atomic number

Ion ion_of(const bb_species& species) {
  return {static_cast<int>(species.atomic_number), species.charge};
}

// 0 unless the whole symbol is that of an element.
int atomic_number_of(const std::string& symbol) {
  return symbol.find_first_of("0123456789+-") == std::string::npos
             ? ion_of_symbol(symbol).atomic_number
             : 0;
}

// Ca2+, O1-, Cl- or, for other coefficients of a neutral atom, C.
std::optional<Ion> parse_ion(const std::string& label) {
  const Ion ion = ion_of_symbol(label);
  const bool is_whole = ion.charge != 0 || atomic_number_of(label) != 0;
  return ion.atomic_number != 0 && is_whole ? std::optional(ion) : std::nullopt;
}

std::map<Ion, Coefficients> read_ions(const InputFile& file) {
  TextTable table(file, "an ion such as Ca2+, a1 ... a4, b1 ... b4, c",
                  {{{"ion", "label", "symbol", "element", "atom", "name"}},
                   {{"a1"}},
                   {{"a2"}},
                   {{"a3"}},
                   {{"a4"}},
                   {{"b1"}},
                   {{"b2"}},
                   {{"b3"}},
                   {{"b4"}},
                   {{"c"}}});
  std::map<Ion, Coefficients> ions;
  std::string label;
  for (auto row = table.next_labelled_row(label, 9); !row.empty();
       row = table.next_labelled_row(label, 9)) {
    const std::optional<Ion> ion = parse_ion(label);
    if (!ion) table.reject_row(fmt::format("'{}' is not an ion such as Ca2+", label));
    std::copy(row.begin(), row.end(), ions[*ion].begin());
  }
  return ions;
}

void set_coefficients(const std::map<Ion, Coefficients>& ions, bb_species& species,
                      InputContext& context) {
  auto found = ions.find(ion_of(species));
  if (found == ions.end()) {
    if (!ions.empty() && species.charge != 0)
      context.warn("{} is not among the ions given, and stays neutral", symbol_of(ion_of(species)));
    species.charge = 0;
    found = ions.find(ion_of(species));
  }
  const auto& neutral = gemmi::IT92<double>::data[species.atomic_number];
  for (int n = 0; n < 4; ++n) {
    species.a[n] = found == ions.end() ? neutral.a(n) : found->second[n];
    species.b_A2[n] = found == ions.end() ? neutral.b(n) : found->second[4 + n];
  }
  species.c = found == ions.end() ? neutral.c() : found->second[8];
}

AnomalousTerms parse_anomalous(const std::vector<std::string>& entries) {
  AnomalousTerms terms;
  for (const std::string& entry : entries) {
    std::istringstream parts(entry);
    std::array<std::string, 3> words;
    std::getline(std::getline(std::getline(parts, words[0], ':'), words[1], ':'), words[2]);
    const std::array values{parse_number(words[1]).value_or(NAN),
                            parse_number(words[2]).value_or(NAN)};
    if (atomic_number_of(words[0]) == 0 || !(std::abs(values[0]) + std::abs(values[1]) < 1e6)) {
      reject("anomalous terms are ELEMENT:F_PRIME:F_DOUBLE_PRIME, such as Se:-8.2:3.8, not '{}'",
             entry);
    }
    terms[atomic_number_of(words[0])] = {values[0], values[1]};
  }
  return terms;
}

std::complex<double> tabulated_term(int element, double energy_eV) {
  if (!(energy_eV >= kLeastDispersionEnergyEv && energy_eV <= kMostDispersionEnergyEv)) {
    reject(
        "f' and f'' are tabulated from {:.0f} to {:.0f} eV, not for {:g} eV; --anomalous gives "
        "them",
        kLeastDispersionEnergyEv, kMostDispersionEnergyEv, energy_eV);
  }
  if (element > kLastDispersiveElement) {
    reject("f' and f'' are tabulated up to U; give them for {0}, as in --anomalous {0}:-5:10",
           symbol_of({element, 0}));
  }
  return dispersion_of(element, energy_eV);
}

void note_terms(const AnomalousTerms& used, std::optional<double> energy_eV,
                InputContext& context) {
  if (used.empty()) return;
  std::string note =
      energy_eV ? fmt::format("f' and f'' at {:.7g} eV:", *energy_eV) : "f' and f'':";
  for (const auto& [element, term] : used)
    note += fmt::format(" {} {:.3f} {:.3f},", symbol_of({element, 0}), term.real(), term.imag());
  note.pop_back();
  context.note(note);
}

}  // namespace

void assign_form_factors(const FormFactorRecipe& recipe, Structure& structure,
                         InputContext& context) {
  const std::map<Ion, Coefficients> ions = recipe.ion_file.empty()
                                               ? std::map<Ion, Coefficients>()
                                               : read_ions(context.read(recipe.ion_file));
  const AnomalousTerms given = parse_anomalous(recipe.anomalous);
  AnomalousTerms used;
  for (bb_species& species : structure.species) {
    set_coefficients(ions, species, context);
    const int element = ion_of(species).atomic_number;
    if (given.contains(element)) {
      used[element] = given.at(element);
    } else if (recipe.energy_eV) {
      used[element] = tabulated_term(element, *recipe.energy_eV);
    } else {
      continue;
    }
    species.f_prime = used[element].real();
    species.f_double_prime = used[element].imag();
  }
  for (const auto& [element, term] : given) {
    if (!used.contains(element))
      context.warn("the model has no {}, so its f' and f'' have no effect",
                   symbol_of({element, 0}));
  }
  note_terms(used, recipe.energy_eV, context);
}

void require_fitted_range(double s_per_A) {
  if (s_per_A <= 2 * (1 + 1e-9)) return;
  reject(
      "sin(theta)/lambda reaches {:.3g} / A, but the form factors are fitted only up to 2, which "
      "is d = 0.25 A",
      s_per_A);
}

}  // namespace braggbench
