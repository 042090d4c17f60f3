// `campaign`. It returns the program's exit status.
#pragma once

#include "campaign/options.hpp"

namespace braggbench::app {

int campaign(const CampaignOptions& options);

}  // namespace braggbench::app
