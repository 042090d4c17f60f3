// All that decides what a campaign's parts hold. The folder and each part keep a copy.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace braggbench {

// Parts of format 1 lack the identity, their first image's number and the checksums of their bytes.
inline constexpr std::int32_t kCampaignFormatVersion = 2;
inline constexpr const char* kLibraryHashKey = "port's library hash";

struct CampaignIdentity {
  std::map<std::string, std::string> values;  // by the words that a message uses for them
  std::int32_t format_version = kCampaignFormatVersion;

  [[nodiscard]] std::string json() const;

  // As in "seed is 1, not 2", if this one differs from `wanted`. No later release has the library
  // that made a campaign of format 1, so there the library does not count.
  [[nodiscard]] std::optional<std::string> difference_from(const CampaignIdentity& wanted) const;
};

// Errors name `file_name`.
CampaignIdentity parse_identity(const std::string& json, const std::string& file_name);

}  // namespace braggbench
