// What stands under each of the page's headings. A section with nothing to say is empty.
#pragma once

#include <span>
#include <string>

#include "bench/run.hpp"
#include "reports/history.hpp"
#include "reports/viewer/picture.hpp"

namespace braggbench::html {

// Of one run. Its failures get ids that start with `id`, and links to their pictures.
std::string verdict_section(const Run& run, const std::string& id,
                            std::span<const Picture> pictures);
std::string time_section(const Run& run);
std::string machine_section(const Run& run);

// For the top of the page. Empty unless a series has regressed.
std::string regression_notice(const History& history);
// Empty unless something was measured twice.
std::string history_section(History history, std::span<const Run> runs);
// Empty unless several ports or processors were timed.
std::string study_section(std::span<const Run> runs);
// Empty without a campaign.
std::string scaling_section(std::span<const Run> runs);
// `wrong_outputs` counts those of the run that the pictures come from, if it is known.
std::string picture_section(std::span<const Picture> pictures, std::size_t wrong_outputs);
inline std::string picture_id(std::size_t number) { return "picture" + std::to_string(number); }

}  // namespace braggbench::html
