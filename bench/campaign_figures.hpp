// What a campaign measures. docs/campaigns.md defines each figure.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace braggbench {

// A rank's main thread does the kernels, and waits for other threads and for the files. Those
// threads do the rest meanwhile.
enum class Stage { spots, background, noise, download, wait, write, sum, compress, validate };

inline constexpr std::array<std::string_view, 9> kStageNames{
    "spots", "background", "noise", "download", "wait", "write", "sum", "compress", "validate"};

struct StageSeconds {
  std::array<double, kStageNames.size()> values{};

  double& operator[](Stage stage) { return values.at(static_cast<std::size_t>(stage)); }
  double operator[](Stage stage) const { return values.at(static_cast<std::size_t>(stage)); }
};

struct CampaignFigures {
  double images_per_second = 0;
  std::string case_hash;
  std::uint64_t seed = 0;
  bool writes_images = false;
  std::uint64_t images = 0;  // that this run made
  std::uint64_t earlier_images = 0;
  std::uint64_t validated_images = 0;
  int nodes = 0;
  std::vector<double> rank_seconds;
  std::vector<int> rank_devices;  // empty on CPUs
  double setup_seconds = 0;
  double master_seconds = 0;
  StageSeconds stage_seconds;  // for one image
  std::uint64_t peak_memory_bytes = 0;
  std::uint64_t image_bytes = 0;  // compressed, in all

  [[nodiscard]] std::size_t ranks() const { return rank_seconds.size(); }

  // The slowest rank's time over the mean, less 1.
  [[nodiscard]] double imbalance() const {
    const double total_s = std::accumulate(rank_seconds.begin(), rank_seconds.end(), 0.0);
    if (!(total_s > 0)) return 0;
    const double longest_s = *std::max_element(rank_seconds.begin(), rank_seconds.end());
    return std::max(longest_s * static_cast<double>(ranks()) / total_s - 1, 0.0);
  }
};

}  // namespace braggbench
