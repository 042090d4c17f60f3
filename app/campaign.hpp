// `campaign`. It returns the program's exit status.
#pragma once

#include "bench/campaign/options.hpp"

namespace braggbench::app {

int campaign(const CampaignOptions& options);

}  // namespace braggbench::app
