#include "datasets/form_factors.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <utility>

#include <gemmi/fprime.hpp>
#include <gemmi/it92.hpp>

#include "datasets/input_error.hpp"
#include "datasets/text_table.hpp"

namespace braggbench {
namespace {

using Ion = std::pair<int, int>;  // atomic number and charge
using Coefficients = std::array<double, 9>;

int atomic_number_of(const std::string& symbol) {
  return symbol.size() > 2 ? 0 : gemmi::Element(symbol).atomic_number();
}

std::string label_of(const bb_species& species) {
  std::string element = gemmi::Element(static_cast<int>(species.atomic_number)).name();
  if (species.charge == 0) return element;
  return fmt::format("{}{}{}", element, std::abs(species.charge), species.charge > 0 ? '+' : '-');
}

// Ca2+, O1-, Cl- or, for other coefficients of a neutral atom, C.
std::optional<Ion> parse_ion(const std::string& label) {
  const std::size_t letters = std::min(label.find_first_of("123456789+-"), label.size());
  const int element = atomic_number_of(label.substr(0, letters));
  const std::string charge = label.substr(letters);
  if (element == 0) return std::nullopt;
  if (charge.empty()) return Ion{element, 0};
  const int sign = charge.back() == '+' ? 1 : charge.back() == '-' ? -1 : 0;
  if (sign == 0 || charge.size() > 2 || (charge.size() == 2 && charge[0] < '1'))
    return std::nullopt;
  return Ion{element, sign * (charge.size() == 2 ? charge[0] - '0' : 1)};
}

std::map<Ion, Coefficients> read_ions(const InputFile& file) {
  TextTable table(file, "an ion such as Ca2+, a1 ... a4, b1 ... b4, c");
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
  auto found = ions.find({species.atomic_number, species.charge});
  if (found == ions.end()) {
    if (!ions.empty() && species.charge != 0)
      context.warn("{} is not among the ions given, and stays neutral", label_of(species));
    species.charge = 0;
    found = ions.find({species.atomic_number, 0});
  }
  const auto& neutral = gemmi::IT92<double>::data[species.atomic_number];
  for (int n = 0; n < 4; ++n) {
    species.a[n] = found == ions.end() ? neutral.a(n) : found->second[n];
    species.b_A2[n] = found == ions.end() ? neutral.b(n) : found->second[4 + n];
  }
  species.c = found == ions.end() ? neutral.c() : found->second[8];
}

std::map<int, std::array<double, 2>> parse_anomalous(const std::vector<std::string>& entries) {
  std::map<int, std::array<double, 2>> terms;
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
    terms[atomic_number_of(words[0])] = values;
  }
  return terms;
}

// Where gemmi's interpolation of cross-sections has poles, or overshoots above soft L and M edges.
bool is_dispersion_doubtful(int element, double energy_eV) {
  return (element >= 30 && energy_eV < 4500) || (element >= 79 && energy_eV > 80000) ||
         (element == 58 && std::abs(energy_eV - 19200) < 700) ||
         (element == 83 && std::abs(energy_eV - 8150) < 250);
}

}  // namespace

void assign_form_factors(const FormFactorRecipe& recipe, Structure& structure,
                         InputContext& context) {
  const std::map<Ion, Coefficients> ions = recipe.ion_file.empty()
                                               ? std::map<Ion, Coefficients>()
                                               : read_ions(context.read(recipe.ion_file));
  const std::map<int, std::array<double, 2>> given = parse_anomalous(recipe.anomalous);
  if (recipe.energy_eV && !(*recipe.energy_eV >= 1000 && *recipe.energy_eV <= 1e5)) {
    reject("f' and f'' can be computed from 1,000 to 100,000 eV, not for {:g} eV",
           *recipe.energy_eV);
  }
  for (bb_species& species : structure.species) {
    set_coefficients(ions, species, context);
    const auto element = static_cast<int>(species.atomic_number);
    if (const auto terms = given.find(element); terms != given.end()) {
      species.f_prime = terms->second[0];
      species.f_double_prime = terms->second[1];
    } else if (recipe.energy_eV) {
      if (element > 92) {
        context.warn("f' and f'' of {} cannot be computed, and are 0", label_of(species));
      } else if (is_dispersion_doubtful(element, *recipe.energy_eV)) {
        context.warn(
            "the computed f' and f'' of {} may be far off at this energy; --anomalous sets them",
            label_of(species));
      }
      species.f_prime = gemmi::cromer_liberman(element, *recipe.energy_eV, &species.f_double_prime);
    }
  }
  for (const auto& entry : given) {
    const auto is_it = [&](const bb_species& species) {
      return static_cast<int>(species.atomic_number) == entry.first;
    };
    if (std::none_of(structure.species.begin(), structure.species.end(), is_it)) {
      context.warn("the model has no {}, so its f' and f'' have no effect",
                   gemmi::Element(entry.first).name());
    }
  }
}

}  // namespace braggbench
