#include "service/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "experiment/rules.hpp"
#include "formats/text/text_table.hpp"
#include "support/input_error.hpp"
#include "support/limits.hpp"

namespace braggbench::service {
namespace {

std::string in_lower_case(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

struct Given {
  [[noreturn]] void refuse(std::string_view wanted) const {
    reject("{} needs {}, and not '{:.60}'", name, wanted, value);
  }

  [[nodiscard]] std::vector<std::string> words(std::size_t count) const {
    std::string blanks = value;
    std::ranges::replace_if(
        blanks, [](char letter) { return letter == ',' || letter == '"'; }, ' ');
    std::istringstream stream(blanks);
    std::vector<std::string> all{std::istream_iterator<std::string>(stream), {}};
    if (all.size() != count) refuse(fmt::format("{} numbers with commas between them", count));
    return all;
  }

  [[nodiscard]] double not_negative() const {
    const double number = parse_number(value).value_or(NAN);
    if (!(number >= 0 && number < limits::kMagnitude)) refuse("a number from 0");
    return number;
  }

  [[nodiscard]] double positive() const {
    const double number = parse_number(value).value_or(NAN);
    if (!(number > 0 && number < limits::kMagnitude)) refuse("a number above 0");
    return number;
  }

  [[nodiscard]] std::uint32_t whole(std::uint32_t least, std::uint32_t most = INT32_MAX) const {
    return whole_in(name, value, least, most);
  }

  [[nodiscard]] bool truth() const { return truth_in(name, value); }

  const std::string& name;
  const std::string& value;
};

void set_range(Scoring& to, Given given) {
  const std::vector<std::string> ends = given.words(2);
  to.scan_range = {Given{given.name, ends[0]}.whole(1), Given{given.name, ends[1]}.whole(1)};
  if (to.scan_range->first > to.scan_range->last) given.refuse("the first frame before the last");
}

void set_kernel(Scoring& to, Given given) {
  const std::vector<std::string> sides = given.words(2);
  if (sides[0] != sides[1]) given.refuse("two equal numbers");
  to.criteria.half_width = Given{given.name, sides[0]}.whole(1, BB_MOST_HALF_WIDTH);
}

void set_cell(Scoring& to, Given given) {
  std::ranges::transform(given.words(6), to.crystal.cell.emplace().begin(),
                         [&](const std::string& word) {
                           return Given{given.name, word}.positive();
                         });
}

struct Known {
  std::string_view full_name;
  void (*set)(Scoring& to, Given given);
};

// clang-format off
constexpr Known kKnown[] = {
    {"spotfinder.filter.ice_rings.filter", [](Scoring& to, Given given) { to.filters_ice = given.truth(); }},
    {"spotfinder.filter.ice_rings.width", [](Scoring& to, Given given) { to.ice_width_per_A2 = given.positive(); }},
    {"index", [](Scoring& to, Given given) { to.wants_index = given.truth(); }},
    {"indexing_min_spots", [](Scoring& to, Given given) { to.indexing_min_spots = given.whole(1); }},
    {"integrate", [](Scoring&, Given given) { if (given.truth()) given.refuse("to be False here"); }},
    {"spotfinder.scan_range", set_range},
    {"spotfinder.filter.d_min", [](Scoring& to, Given given) { to.dmin_A = given.not_negative(); }},
    {"spotfinder.filter.d_max", [](Scoring& to, Given given) { to.dmax_A = given.positive(); }},
    {"spotfinder.filter.min_spot_size", [](Scoring& to, Given given) { to.min_spot_size = given.whole(1); }},
    {"spotfinder.filter.max_spot_size",
     [](Scoring& to, Given given) { to.criteria.max_spot_size = given.whole(1, BB_MOST_SPOT_SIZE); }},
    {"spotfinder.threshold.algorithm",
     [](Scoring&, Given given) { if (given.value != "dispersion") given.refuse("to be dispersion here"); }},
    {"spotfinder.threshold.dispersion.gain", [](Scoring& to, Given given) { to.criteria.gain = given.positive(); }},
    {"spotfinder.threshold.dispersion.kernel_size", set_kernel},
    {"spotfinder.threshold.dispersion.sigma_background",
     [](Scoring& to, Given given) { to.criteria.background_sigmas = given.not_negative(); }},
    {"spotfinder.threshold.dispersion.sigma_strong",
     [](Scoring& to, Given given) { to.criteria.strong_sigmas = given.not_negative(); }},
    {"spotfinder.threshold.dispersion.min_local", [](Scoring& to, Given given) { to.criteria.min_count = given.whole(0); }},
    {"spotfinder.threshold.dispersion.global_threshold",
     [](Scoring& to, Given given) { to.criteria.global_threshold = given.not_negative(); }},
    {"indexing.known_symmetry.unit_cell", set_cell},
    {"indexing.known_symmetry.space_group", [](Scoring& to, Given given) { to.crystal.space_group = given.value; }},
    {"indexing.max_cell", [](Scoring& to, Given given) { to.crystal.max_cell_A = given.positive(); }},
    {"indexing.multiple_lattice_search.max_lattices",
     [](Scoring& to, Given given) { to.crystal.max_lattices = given.whole(1, BB_MOST_LATTICES); }}};
// clang-format on

// A name may leave out its first parts.
const Known& known_as(const std::string& name) {
  std::vector<std::string> short_names;
  for (const Known& known : kKnown) {
    if (known.full_name == name || known.full_name.ends_with("." + name)) return known;
    short_names.emplace_back(known.full_name.substr(known.full_name.rfind('.') + 1));
  }
  reject("the parameter '{:.100}' is not known here{}", name,
         suggestion(name.substr(0, 100), short_names));
}

}  // namespace

Scoring scoring_from(const Parameters& parameters) {
  Scoring scoring;
  for (const auto& [name, value] : parameters) {
    const Known& known = known_as(name);
    const std::string word = in_lower_case(value);
    if (word != "none" && word != "auto") known.set(scoring, {name, value});
  }
  SpotCriteria& criteria = scoring.criteria;
  const std::uint32_t side = 2 * criteria.half_width + 1;
  if (criteria.min_count == 0) criteria.min_count = side * side;
  if (criteria.min_count < 2 || criteria.min_count > side * side)
    reject("min_local needs 0, or a number from 2 to {}", side * side);
  if (scoring.min_spot_size.value_or(1) > criteria.max_spot_size)
    reject("min_spot_size is above max_spot_size, {}", criteria.max_spot_size);
  if (scoring.dmin_A.value_or(0) > scoring.dmax_A.value_or(INFINITY))
    reject("d_min is above d_max");
  require_valid(criteria);
  return scoring;
}

std::uint32_t whole_in(const std::string& name, const std::string& value, std::uint32_t least,
                       std::uint32_t most) {
  const double number = parse_number(value).value_or(NAN);
  if (!(number >= least && number <= most && number == std::floor(number)))
    Given{name, value}.refuse(fmt::format("a whole number from {} to {}", least, most));
  return static_cast<std::uint32_t>(number);
}

bool truth_in(const std::string& name, const std::string& value) {
  const std::string word = in_lower_case(value);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  Given{name, value}.refuse("True or False");
}

std::optional<std::string> take(Parameters& parameters, std::string_view name) {
  std::optional<std::string> last;
  std::erase_if(parameters, [&](const auto& parameter) {
    if (parameter.first == name) last = parameter.second;
    return parameter.first == name;
  });
  return last;
}

}  // namespace braggbench::service
