#include "tests/helpers/results.hpp"

#include <nlohmann/json.hpp>

namespace braggbench::test {

std::vector<ResultEntry> entries_of(const std::string& result_json) {
  const nlohmann::json file = nlohmann::json::parse(result_json);
  std::vector<ResultEntry> entries;
  for (const nlohmann::json& entry : file.at("results")) {
    const auto text = [&](const char* key) {
      return entry.at(key).is_null() ? "" : entry.at(key).get<std::string>();
    };
    entries.push_back({text("case"), text("port"), text("variant"), text("status"), text("reason"),
                       text("input_hash"), entry.at("kernel_seconds").size(),
                       entry.at("end_to_end_seconds").size(), entry.at("process_seconds").size()});
  }
  return entries;
}

}  // namespace braggbench::test
