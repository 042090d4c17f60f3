// A comparison and a history, for a terminal.
#pragma once

#include <span>
#include <string>

#include "reports/comparison.hpp"
#include "reports/history.hpp"

namespace braggbench {

// "steady", "slower: +12.0% from its best" and the like.
std::string standing_of(const Series& series);

std::string comparison_text(const Comparison& comparison);
// `runs` are those that were analysed.
std::string history_text(const History& history, std::span<const Run> runs);

}  // namespace braggbench
