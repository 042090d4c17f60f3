// Many images, shared among ranks. docs/campaigns.md describes it.
#pragma once

#include <functional>
#include <string>

#include "bench/run.hpp"
#include "campaign/options.hpp"

namespace braggbench {

struct CampaignEvents {
  std::function<void(const std::string&)> on_note;  // any thread may call it
  std::function<void(const std::string&)> on_progress;
  // With the file that it belongs in: on rank 0 if images were made, or on a rank whose port
  // failed.
  std::function<void(const Run&, const std::filesystem::path&)> on_result;
};

// Every rank calls it. A rank that throws must then exit, which ends the others. On SIGINT or
// SIGTERM it keeps the images made so far and throws Interrupted.
void run_campaign(const CampaignOptions& options, const CampaignEvents& events);

}  // namespace braggbench
