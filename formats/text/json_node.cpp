#include "formats/text/json_node.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "formats/text/text_encoding.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

std::string with_nulls_for_non_numbers(std::string_view text) {
  std::string plain;
  bool in_string = false;
  while (!text.empty()) {
    std::size_t length = in_string && text.front() == '\\' ? 2 : 1;
    std::string_view piece = text.substr(0, length);
    if (piece == "\"") in_string = !in_string;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (in_string || !text.starts_with(word)) continue;
      piece = "null";
      length = word.size();
    }
    plain += piece;
    text.remove_prefix(std::min(length, text.size()));
  }
  return plain;
}

nlohmann::json parse(const InputFile& file) {
  constexpr bool kIgnoreComments = true;
  const std::string text = plain_text(file);
  nlohmann::json root = nlohmann::json::parse(text, nullptr, false, kIgnoreComments);
  if (!root.is_discarded()) return root;
  try {
    return nlohmann::json::parse(with_nulls_for_non_numbers(text), nullptr, true, kIgnoreComments);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();  // "[json.exception.NAME] CAUSE"
    reject("{} is not JSON: {:.200}", file.path.string(), cause.substr(cause.find(' ') + 1));
  }
}

}  // namespace

struct JsonNode::Document {
  explicit Document(const InputFile& file) : name(file.path), root(parse(file)) {}

  std::string name;
  nlohmann::json root;
};

JsonNode::JsonNode(const InputFile& file)
    : document_(std::make_shared<Document>(file)), value_(&document_->root) {}

JsonNode::JsonNode(const JsonNode& parent, const nlohmann::json& value, const std::string& step)
    : document_(parent.document_), value_(&value), place_(parent.place_ + step) {}

bool JsonNode::has(const std::string& key) const {
  const auto member = value_->find(key);
  if (member == value_->end()) return false;
  return member->is_string() ? !member->get_ref<const std::string&>().empty() : !member->empty();
}

JsonNode JsonNode::operator[](const std::string& key) const {
  const auto member = value_->find(key);
  if (member == value_->end()) reject_value("has no " + key);
  return {*this, *member, place_.empty() ? key : "." + key};
}

bool JsonNode::is_list() const { return value_->is_array(); }

std::size_t JsonNode::size() const {
  if (!is_list()) reject_value("must be a list");
  return value_->size();
}

JsonNode JsonNode::item(std::size_t position) const {
  if (position >= size()) reject_value(fmt::format("has no item {}", position));
  return {*this, (*value_)[position], fmt::format("[{}]", position)};
}

std::vector<JsonNode> JsonNode::items() const {
  std::vector<JsonNode> all;
  all.reserve(size());
  for (std::size_t position = 0; position < size(); ++position) all.push_back(item(position));
  return all;
}

std::string JsonNode::text() const {
  if (!value_->is_string()) reject_value("must be a string");
  return value_->get<std::string>();
}

double JsonNode::number() const {
  if (!value_->is_number() || !(std::abs(value_->get<double>()) <= limits::kMagnitude))
    reject_value("must be a finite number");
  return value_->get<double>();
}

double JsonNode::any_number() const {
  if (!value_->is_number()) reject_value("must be a number");
  return value_->get<double>();
}

bool JsonNode::boolean() const {
  if (!value_->is_boolean()) reject_value("must be true or false");
  return value_->get<bool>();
}

std::uint64_t JsonNode::count() const {
  return value_->is_number_unsigned() ? value_->get<std::uint64_t>() : integer(0, 1LL << 53);
}

double JsonNode::positive() const {
  if (!(number() > 0)) reject_value("must be above 0");
  return number();
}

double JsonNode::not_negative() const {
  if (number() < 0) reject_value("must not be negative");
  return number();
}

std::int64_t JsonNode::integer(std::int64_t least, std::int64_t most) const {
  const double value = value_->is_number() ? value_->get<double>() : NAN;
  if (!(value >= static_cast<double>(least) && value <= static_cast<double>(most)) ||
      value != std::floor(value)) {
    reject_value(fmt::format("must be a whole number from {} to {}", least, most));
  }
  return static_cast<std::int64_t>(value);
}

std::vector<double> JsonNode::numbers() const {
  std::vector<double> all;
  all.reserve(size());
  for (const JsonNode& node : items()) all.push_back(node.number());
  return all;
}

const JsonNode& JsonNode::of_size(std::size_t count) const {
  if (size() != count) reject_value(fmt::format("must have {} items, not {}", count, size()));
  return *this;
}

void JsonNode::reject_value(std::string_view cause) const {
  reject("{}{}{} {}", document_->name, place_.empty() ? "" : ": ", place_, cause);
}

}  // namespace braggbench
