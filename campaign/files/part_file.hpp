// A part of a campaign: the consecutive images that one rank made between two checkpoints. Its name
// says which they are, and it has that name only once it is whole.
#pragma once

#include <array>
#include <deque>
#include <filesystem>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include "campaign/files/identity.hpp"
#include "campaign/files/image_encoder.hpp"
#include "campaign/files/image_range.hpp"
#include "formats/hdf5/staged_hdf5.hpp"

namespace braggbench {

inline constexpr const char* kCampaignVersionAttribute = "braggbench_campaign_version";
inline constexpr std::string_view kPartPrefix = "images_";
inline constexpr const char* kPartImagePath = "/data";
inline constexpr const char* kPartIdentityName = "identity";
inline constexpr const char* kPartFirstImageName = "first_image";
inline constexpr const char* kPartChecksumName = "records_checksum";

struct RecordColumn {
  const char* name;
  std::uint64_t ImageRecord::*member;
};

// The master file has these too.
inline constexpr std::array<RecordColumn, 4> kRecordColumns{
    {{"total_counts", &ImageRecord::total_counts},
     {"brightest_counts", &ImageRecord::brightest_counts},
     {"checksum", &ImageRecord::checksum},
     {"validated", &ImageRecord::validated}}};

inline constexpr RecordColumn kChunkChecksumColumn{"chunk_checksum", &ImageRecord::chunk_checksum};

// Over all records of a part, in their order.
class RecordsChecksum {
 public:
  void add(const ImageRecord& record);
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

// What all parts of one folder must be.
struct PartStandard {
  std::filesystem::path folder;
  CampaignIdentity identity;           // the folder's
  const Detector* detector = nullptr;  // null if they hold statistics only
  Compression compression = Compression::deflate;
};

std::string part_name(ImageRange images);
std::optional<ImageRange> images_named_by(const std::string& file_name);

class PartWriter {
 public:
  PartWriter(const PartStandard& standard, std::uint32_t first_image);

  // Another thread writes the chunk. The caller gets the memory of an earlier one in its place.
  void add(const ImageRecord& record, std::vector<std::uint8_t>& chunk);
  void commit();

 private:
  void finish_writing();

  std::filesystem::path folder_;
  std::uint32_t first_image_;
  StagedHdf5 file_;
  std::optional<hdf5::Handle> images_;
  std::deque<ImageRecord> records_;  // a growing vector would take up to three times the memory
  std::vector<std::uint8_t> chunk_;
  std::future<int> writing_;  // last, so that it is waited for before the rest goes
};

}  // namespace braggbench
