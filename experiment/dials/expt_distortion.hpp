// The dx and dy maps that an imageset of a DIALS experiment list names.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "experiment/dials/expt_panel.hpp"
#include "formats/text/json_node.hpp"
#include "support/input_context.hpp"

namespace braggbench::expt {

using Distortions = std::vector<std::shared_ptr<const Distortion>>;  // by panel

// Empty if it names none. Names are relative to `folder`.
Distortions read_distortions(const JsonNode& imageset, const std::filesystem::path& folder,
                             InputContext& context);

}  // namespace braggbench::expt
