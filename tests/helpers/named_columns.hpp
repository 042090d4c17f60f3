// Tab-separated tables with one header row.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace braggbench::test {

struct NamedRow {
  std::map<std::string, std::string> words;

  double operator[](const std::string& column) const { return std::stod(words.at(column)); }
  [[nodiscard]] bool is_ok() const { return words.at("status") == "ok"; }
  [[nodiscard]] std::array<double, 4> lattice_and_index() const {
    return {(*this)["lattice"], (*this)["h"], (*this)["k"], (*this)["l"]};
  }
  bool operator==(const NamedRow&) const = default;
};

using NamedRows = std::vector<NamedRow>;

inline NamedRows read_named_rows(const std::filesystem::path& path) {
  std::istringstream text(read_file(path).content);
  std::string header;
  std::getline(text, header);
  NamedRows rows;
  for (std::string line; std::getline(text, line);) {
    std::istringstream names(header);
    std::istringstream words(line);
    NamedRow& row = rows.emplace_back();
    for (std::string name; std::getline(names, name, '\t');)
      std::getline(words, row.words[name], '\t');
  }
  return rows;
}

}  // namespace braggbench::test
