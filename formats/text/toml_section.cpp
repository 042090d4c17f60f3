#include "formats/text/toml_section.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>
#include <tuple>
#include <utility>

#include <toml++/toml.h>

#include "formats/text/text_encoding.hpp"
#include "support/input_context.hpp"
#include "support/limits.hpp"

namespace braggbench {

struct TomlSection::State {
  std::filesystem::path path;
  std::shared_ptr<const toml::table> document;
  const toml::table* table;
};

namespace {

std::optional<double> finite_number(const toml::node& node) {
  const std::optional<double> number = node.is_number() ? node.value<double>() : std::nullopt;
  return number && std::abs(*number) <= limits::kMagnitude ? number : std::nullopt;
}

bool flatten(const toml::node& node, std::vector<double>& numbers) {
  if (const toml::array* array = node.as_array()) {
    return std::all_of(array->begin(), array->end(),
                       [&](const toml::node& element) { return flatten(element, numbers); });
  }
  const std::optional<double> number = finite_number(node);
  numbers.push_back(number.value_or(0));
  return number.has_value();
}

std::vector<std::string> split_at_blanks(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// Our own form, so that a hash does not change with the library's way of printing.
std::string canonical(const toml::node& node) {
  std::string text;
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table)
      text += fmt::format("{}={};", key.str(), canonical(value));
    return "{" + text + "}";
  }
  if (const toml::array* array = node.as_array()) {
    for (const toml::node& element : *array) text += canonical(element) + " ";
    return text;
  }
  if (node.is_integer()) return fmt::format("{}", node.value_or<std::int64_t>(0));
  if (node.is_number()) return fmt::format("{:.17g}", node.value_or(0.0));
  if (node.is_boolean()) return node.value_or(false) ? "true" : "false";
  for (const std::string& word : split_at_blanks(node.value_or(std::string()))) text += word + " ";
  return text;
}

}  // namespace

TomlSection::TomlSection(const InputFile& file) {
  try {
    const auto document = std::make_shared<const toml::table>(toml::parse(plain_text(file)));
    state_ = std::make_shared<State>(State{file.path, document, document.get()});
  } catch (const toml::parse_error& error) {
    reject("{}, line {}: {}", file.path.string(), error.source().begin.line, error.description());
  }
}

TomlSection::TomlSection(std::shared_ptr<const State> state) : state_(std::move(state)) {}

const std::filesystem::path& TomlSection::path() const { return state_->path; }

void TomlSection::require_format_up_to(std::int64_t newest) const {
  if (const std::int64_t version = integer("format_version", 1, 1); version > newest)
    reject_key("format_version",
               fmt::format("is {}, and this release reads up to {}", version, newest));
}

void TomlSection::reject_key(std::string_view key, std::string_view cause) const {
  const toml::node* node = has(key) ? state_->table->get(key) : state_->table;
  reject("{}, line {}: {} {}", path().string(), node->source().begin.line, key, cause);
}

void TomlSection::allow_only(const std::vector<std::string>& keys) const {
  // One misspelt key, such as `kernel`, can make others unknown. So the first in the file that is
  // close to a known one is named.
  std::vector<std::tuple<bool, toml::source_index, std::string_view>> unknown;
  for (const auto& [key, value] : *state_->table) {
    if (std::find(keys.begin(), keys.end(), key.str()) != keys.end()) continue;
    unknown.emplace_back(suggestion(key.str(), keys).empty(), value.source().begin.line, key.str());
  }
  if (unknown.empty()) return;
  const auto key = std::get<std::string_view>(*std::min_element(unknown.begin(), unknown.end()));
  reject_key(key, "is not a known key" + suggestion(key, keys));
}

void TomlSection::require(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) {
    if (!has(key)) reject_key(key, "is missing");
  }
}

bool TomlSection::has(std::string_view key) const { return state_->table->contains(key); }

std::string TomlSection::text(std::string_view key, const std::string& fallback) const {
  const auto value = (*state_->table)[key];
  if (value && !value.is_string()) reject_key(key, "must be a string");
  return value.value_or(fallback);
}

std::string TomlSection::file_name(std::string_view key) const {
  return has(key) ? relative_to(std::filesystem::absolute(path()).parent_path(), text(key)) : "";
}

bool TomlSection::boolean(std::string_view key) const {
  const auto value = (*state_->table)[key];
  if (value && !value.is_boolean()) reject_key(key, "must be true or false");
  return value.value_or(false);
}

std::int64_t TomlSection::integer(std::string_view key, std::int64_t fallback, std::int64_t least,
                                  std::int64_t most) const {
  const auto value = (*state_->table)[key];
  const std::int64_t number = value.is_integer() ? value.value_or(fallback) : fallback;
  if (value && (!value.is_integer() || number < least || number > most)) {
    reject_key(key, fmt::format("must be a whole number from {} to {}", least, most));
  }
  return number;
}

std::optional<double> TomlSection::not_negative(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const double number = finite_number(*state_->table->get(key)).value_or(-1);
  if (number < 0) reject_key(key, "must be a finite number, not below 0");
  return number;
}

std::optional<double> TomlSection::positive(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const double number = finite_number(*state_->table->get(key)).value_or(0);
  if (number < 1 / limits::kMagnitude) reject_key(key, "must be a finite number above 0");
  return number;
}

std::vector<double> TomlSection::numbers(std::string_view key, std::size_t count,
                                         bool repeated) const {
  require({key});
  std::vector<double> numbers;
  const bool all_finite = flatten(*state_->table->get(key), numbers);
  if (!all_finite || numbers.empty() ||
      (repeated ? numbers.size() % count != 0 : numbers.size() != count)) {
    reject_key(key,
               fmt::format("must hold {}{} finite numbers", repeated ? "sets of " : "", count));
  }
  return numbers;
}

std::vector<std::string> TomlSection::words(std::string_view key) const {
  const toml::array* array = (*state_->table)[key].as_array();
  if (array == nullptr) return split_at_blanks(text(key));
  std::vector<std::string> words;
  for (const toml::node& element : *array) {
    if (!element.is_string()) reject_key(key, "must hold strings only");
    words.push_back(element.value_or(std::string()));
  }
  return words;
}

std::optional<TomlSection> TomlSection::section(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const toml::table* table = (*state_->table)[key].as_table();
  if (table == nullptr) reject_key(key, fmt::format("must be a table, [{}]", key));
  return TomlSection(std::make_shared<State>(State{path(), state_->document, table}));
}

std::vector<TomlSection> TomlSection::sections(std::string_view key) const {
  if (!has(key)) return {};
  const auto value = (*state_->table)[key];
  if (!value.is_array_of_tables())
    reject_key(key, fmt::format("must be a list of tables, [[{}]]", key));
  std::vector<TomlSection> sections;
  for (const toml::node& element : *value.as_array()) {
    sections.push_back(
        TomlSection(std::make_shared<State>(State{path(), state_->document, element.as_table()})));
  }
  return sections;
}

std::string TomlSection::canonical_text(std::initializer_list<std::string_view> omitted) const {
  toml::table kept = *state_->table;
  for (const std::string_view key : omitted) kept.erase(key);
  return canonical(kept);
}

}  // namespace braggbench
