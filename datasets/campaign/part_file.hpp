// A part of a campaign: the consecutive images that one rank made between two checkpoints. Its name
// says which they are, and it has that name only once it is whole.
#pragma once

#include <array>
#include <deque>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "datasets/campaign/image_encoder.hpp"
#include "datasets/campaign/image_range.hpp"
#include "datasets/staged_hdf5.hpp"

namespace braggbench {

inline constexpr std::int32_t kCampaignFormatVersion = 1;
inline constexpr const char* kCampaignVersionAttribute = "braggbench_campaign_version";
inline constexpr std::string_view kPartPrefix = "images_";
inline constexpr const char* kPartImagePath = "/data";

struct RecordColumn {
  const char* name;
  std::uint64_t ImageRecord::*member;
};

inline constexpr std::array<RecordColumn, 4> kRecordColumns{
    {{"total_counts", &ImageRecord::total_counts},
     {"brightest_counts", &ImageRecord::brightest_counts},
     {"checksum", &ImageRecord::checksum},
     {"validated", &ImageRecord::validated}}};

std::string part_name(ImageRange images);
std::optional<ImageRange> images_named_by(const std::string& file_name);

class PartWriter {
 public:
  // Without a stack it holds statistics only.
  PartWriter(std::filesystem::path folder, std::uint32_t first_image,
             const std::optional<PanelStack>& stack);

  void add(const ImageRecord& record, std::span<const std::uint8_t> chunk);
  void commit();

 private:
  std::filesystem::path folder_;
  std::uint32_t first_image_;
  StagedHdf5 file_;
  std::optional<hdf5::Handle> images_;
  std::deque<ImageRecord> records_;  // a growing vector would take up to three times the memory
};

// In the order of kRecordColumns. Refuses a damaged part.
std::vector<std::vector<std::uint64_t>> read_columns(const std::filesystem::path& folder,
                                                     ImageRange images);

}  // namespace braggbench
