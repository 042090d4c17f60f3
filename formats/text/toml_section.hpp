// A table of a TOML file, read with checked types. Every error names the file, line and key.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace braggbench {

class TomlSection {
 public:
  explicit TomlSection(const InputFile& file);

  // Refuses any other key, with a suggestion.
  void allow_only(const std::vector<std::string>& keys) const;
  void require(std::initializer_list<std::string_view> keys) const;
  [[nodiscard]] bool has(std::string_view key) const;

  [[nodiscard]] std::string text(std::string_view key, const std::string& fallback = {}) const;
  // Made absolute, from the folder of this file. Empty if the key is absent.
  [[nodiscard]] std::string file_name(std::string_view key) const;
  [[nodiscard]] bool boolean(std::string_view key) const;
  [[nodiscard]] std::int64_t integer(std::string_view key, std::int64_t fallback,
                                     std::int64_t least, std::int64_t most = INT64_MAX) const;
  [[nodiscard]] std::optional<double> not_negative(std::string_view key) const;
  [[nodiscard]] std::optional<double> positive(std::string_view key) const;
  // Nested arrays are flattened. Their total must be `count`, or a multiple of it if `repeated`.
  [[nodiscard]] std::vector<double> numbers(std::string_view key, std::size_t count,
                                            bool repeated = false) const;
  // An array of strings, or one string split at blanks.
  [[nodiscard]] std::vector<std::string> words(std::string_view key) const;
  [[nodiscard]] std::optional<TomlSection> section(std::string_view key) const;
  [[nodiscard]] std::vector<TomlSection> sections(std::string_view key) const;

  // The values without their layout, comments or the keys in `omitted`.
  [[nodiscard]] std::string canonical_text(std::initializer_list<std::string_view> omitted) const;
  [[nodiscard]] const std::filesystem::path& path() const;

  [[noreturn]] void reject_key(std::string_view key, std::string_view cause) const;
  // Refuses a later format_version. A file without one is of the first format, in every release.
  void require_format_up_to(std::int64_t newest) const;

 private:
  struct State;  // hides toml++, which is slow to compile
  explicit TomlSection(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

}  // namespace braggbench
