// The folder of a campaign. The parts in it are the only record of what is done, so no kill can
// leave that record wrong.
#pragma once

#include <filesystem>

#include "campaign/files/part_file.hpp"

namespace braggbench {

// Whether that name is one that a campaign uses, in a folder that holds one.
bool belongs_to_campaign(const std::filesystem::path& file);

class CampaignFolder {
 public:
  explicit CampaignFolder(std::filesystem::path path) : path_(std::move(path)) {}
  CampaignFolder(const CampaignFolder&) = delete;
  CampaignFolder& operator=(const CampaignFolder&) = delete;
  ~CampaignFolder();

  // For one rank. It starts or resumes the campaign, and returns the folder's identity. It refuses
  // a folder that holds another campaign, or that another job is using.
  CampaignIdentity claim(const PartStandard& wanted, std::uint32_t image_count);
  // For every rank, after that. It keeps other jobs out for as long as this rank lives.
  void join();

  [[nodiscard]] ImageRanges parts() const;
  // Whether the result file is that of a run which ended with so many images.
  [[nodiscard]] bool has_result_for(std::uint32_t image_count) const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path master_file() const { return path_ / "master.h5"; }
  [[nodiscard]] std::filesystem::path result_file() const { return path_ / "result.json"; }

 private:
  [[nodiscard]] std::filesystem::path identity_file() const { return path_ / "campaign.id"; }
  void lock(int kind);
  [[nodiscard]] ImageRanges parts_even_if_overlapping() const;

  std::filesystem::path path_;
  int lock_file_ = -1;
};

}  // namespace braggbench
