#include "campaign/files/identity.hpp"

#include <nlohmann/json.hpp>

#include "support/input_error.hpp"

namespace braggbench {

std::string CampaignIdentity::json() const {
  const nlohmann::json whole{{"format_version", format_version}, {"identity", values}};
  return whole.dump(2, ' ', true, nlohmann::json::error_handler_t::replace) + "\n";
}

std::optional<std::string> CampaignIdentity::difference_from(const CampaignIdentity& wanted) const {
  const bool ignores_library = format_version == 1 || wanted.format_version == 1;
  // Through JSON, as the stored one went, since that mends bytes that are not UTF-8.
  for (const auto& [what, value] : parse_identity(wanted.json(), "").values) {
    const std::string own = values.contains(what) ? values.at(what) : "unknown";
    if (own != value && !(ignores_library && what == kLibraryHashKey))
      return fmt::format("{} is {}, not {}", what, own, value);
  }
  return std::nullopt;
}

CampaignIdentity parse_identity(const std::string& json, const std::string& file_name) {
  try {
    const nlohmann::json whole = nlohmann::json::parse(json);
    const int version = whole.at("format_version");
    if (version > kCampaignFormatVersion) reject("{} was written by a later braggbench", file_name);
    return {whole.at("identity"), version};
  } catch (const nlohmann::json::exception& error) {
    reject("{} is damaged: {}", file_name, error.what());
  }
}

}  // namespace braggbench
