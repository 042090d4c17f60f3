// A campaign as the command line gives it.
#pragma once

#include <cstdint>
#include <string>

#include "campaign/files/image_encoder.hpp"
#include "campaign/rank_port.hpp"

namespace braggbench {

struct CampaignOptions {
  std::string case_name;
  std::string folder;
  std::uint32_t image_count = 0;
  std::uint32_t seed = 1;
  bool statistics_only = false;
  Compression compression = Compression::deflate;
  std::uint32_t validate_every = 250;
  double checkpoint_s = 60;
  double timeout_s = 600;
  RankPortRequest port;
  std::string machine_label;
};

}  // namespace braggbench
