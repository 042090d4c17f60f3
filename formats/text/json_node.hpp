// A value of a JSON file, read with checked types. Every error says where the value lies.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "support/files.hpp"

namespace braggbench {

class JsonNode {
 public:
  // NaN and Infinity, which Python writes, are read as null.
  explicit JsonNode(const InputFile& file);

  // False too if the member is null, or an empty string or list.
  [[nodiscard]] bool has(const std::string& key) const;
  JsonNode operator[](const std::string& key) const;

  [[nodiscard]] bool is_list() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] JsonNode item(std::size_t position) const;
  [[nodiscard]] std::vector<JsonNode> items() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] double not_negative() const;
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] std::vector<double> numbers() const;
  // As a bool, a number of any type, a string, or a list of those.
  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (std::is_same_v<T, bool>) {
      return boolean();
    } else if constexpr (std::is_same_v<T, std::uint64_t>) {
      return count();
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(integer(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    } else if constexpr (std::is_same_v<T, double>) {
      return any_number();
    } else if constexpr (std::is_same_v<T, std::string>) {
      return text();
    } else {
      T list;
      for (const JsonNode& node : items()) list.push_back(node.as<typename T::value_type>());
      return list;
    }
  }
  // Leaves the value as it is unless this object has the key.
  template <class T>
  void take(const std::string& key, T& value) const {
    if (has(key)) value = (*this)[key].as<T>();
  }

  // This list, which must have `count` items.
  [[nodiscard]] const JsonNode& of_size(std::size_t count) const;

  // Unchecked, to be copied into another document.
  [[nodiscard]] const nlohmann::json& json() const { return *value_; }

  // Throws the InputError "FILE: beam[0].wavelength CAUSE".
  [[noreturn]] void reject_value(std::string_view cause) const;

 private:
  struct Document;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] double any_number() const;
  JsonNode(const JsonNode& parent, const nlohmann::json& value, const std::string& step);

  std::shared_ptr<const Document> document_;
  const nlohmann::json* value_ = nullptr;
  std::string place_;
};

}  // namespace braggbench
