// The folder of a campaign. The parts in it are the only record of what is done, so no kill can
// leave that record wrong.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "datasets/campaign/image_range.hpp"

namespace braggbench {

// All that decides what the parts hold, by the words that a message uses for it.
using CampaignIdentity = std::map<std::string, std::string>;

class CampaignFolder {
 public:
  explicit CampaignFolder(std::filesystem::path path) : path_(std::move(path)) {}
  CampaignFolder(const CampaignFolder&) = delete;
  CampaignFolder& operator=(const CampaignFolder&) = delete;
  ~CampaignFolder();

  // For one rank. It starts or resumes the campaign, and returns the images that are still to make.
  // It refuses a folder that holds another campaign, or that another job is using.
  ImageRanges claim(const CampaignIdentity& identity, std::uint32_t image_count);
  // For every rank, after that. It keeps other jobs out for as long as this rank lives.
  void join();

  [[nodiscard]] ImageRanges parts() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path master_file() const { return path_ / "master.h5"; }
  [[nodiscard]] std::filesystem::path result_file() const { return path_ / "result.json"; }

 private:
  [[nodiscard]] std::filesystem::path identity_file() const { return path_ / "campaign.id"; }
  void lock(int kind);
  void require_identity(const CampaignIdentity& identity) const;

  std::filesystem::path path_;
  int lock_file_ = -1;
};

}  // namespace braggbench
